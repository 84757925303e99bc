import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { UsageError } from '#api';
import { backtest } from '../backtest';
import { type Log, rowsOfTask } from './log';
import { readLog, type ReadOptions } from './read-log';

const folder = mkdtempSync(join(tmpdir(), 'calibrant-logs-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(content: string | Buffer, name = 'log.csv') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const read = (content: string | Buffer, options?: ReadOptions) => readLog([saved(content)], options);

function predictionsOf(log: Log) {
  const { model, answer, confidence, grade } = log.rows;
  return log.taskIds.flatMap((taskId, task) =>
    [...rowsOfTask(log, task)].map((row) => [
      taskId,
      log.models[model[row]],
      log.answers[answer[row]],
      confidence[row],
      grade[row],
    ]),
  );
}

const HEADER = 'task_id,model,answer,confidence,correct\n';
const CLEAN = `${HEADER}q1,zoé,A,0.577,1\nq1,bo,B,0.3,0\nq2,zoé,C,1,0\n`;
const EXPECTED = [
  ['q1', 'bo', 'b', 0.3, 0],
  ['q1', 'zoé', 'a', 0.577, 1],
  ['q2', 'zoé', 'c', 1, 0],
];
const RECORDS = EXPECTED.map(([task_id, model, answer, confidence, correct]) =>
  JSON.stringify({ task_id, model, answer, confidence, correct: correct === 1 }),
);
const withConfidences = (...cells: string[]) =>
  HEADER + cells.map((cell, task) => `${task},m,A,${cell},1\n`).join('');

describe('an ordinary file gives the same log as the clean one', () => {
  it.each<[string, string | Buffer]>([
    ['clean', CLEAN],
    ['byte-order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['carriage returns', CLEAN.replaceAll('\n', '\r')],
    ['gzip', gzipSync(CLEAN)],
    ['semicolons and decimal commas', CLEAN.replaceAll(',', ';').replaceAll('0.', '0,')],
    ['a title, empty rows and a total', `Results, "final\n,,,,\n${CLEAN}\n,,,,\nTotal,,,1.877,1\n`],
    ['spaces and quotes', CLEAN.replaceAll(',', ', ').replace('bo', '"bo"')],
    ['two files joined end to end', CLEAN.replace('q2', `${HEADER}q2`)],
    ['rows sorted by model', `${HEADER}q1,zoé,A,0.577,1\nq2,zoé,C,1,0\nq1,bo,B,0.3,0\n`],
    [
      'other headers, words and percentages',
      ',is_correct,LLM,Confidence (%),Question ID,Answer,Cost\n0,True,zoé,57.7,q1,A,1\n1,FALSE,bo,30,q1,B,1\n2,Wrong,zoé,100,q2,C,1',
    ],
    ['marked scales', `${HEADER}q1,zoé,A,57.7%,pass\nq1,bo,B,3/10,0.0\nq2,zoé,C,100 %,no\n`],
    [
      'the right answer in place of a grade',
      'item_id,model,answer,correct_answer,confidence\nq1,zoé,A,a ,.577\nq1,bo,B,A,.3\nq2,zoé,C,D,1',
    ],
    ['JSON Lines', RECORDS.join('\r\n')],
    ['JSON Lines in a fence', `\`\`\`json\n${RECORDS.join(',\n')}\n\`\`\``],
    ['a JSON array with trailing commas', `[${RECORDS.join().replaceAll('}', ',}')},],`],
    ['a JSON array', `[\n${RECORDS.join(',\n')}\n]`],
  ])('%s', async (_, content) => {
    expect(predictionsOf(await read(content))).toEqual(EXPECTED);
  });

  it('one file for each model, named after it', async () => {
    const header = 'task_id,answer,confidence,correct\n';
    const files = [
      saved(`${header}q1,A,57.7,1\nq2,C,100,0`, 'zoé.csv'),
      saved(gzipSync(`${header}q1,B,0.3,0`), 'bo.csv.gz'),
    ];
    const log = await readLog(files);
    expect(predictionsOf(log)).toEqual(EXPECTED);
    expect(log.notes.join('\n')).toMatch(/zoé.csv: confidences read as percentages/);
  });
});

describe('a file that is not UTF-8', () => {
  const REFUSAL = /log\.csv is not UTF-8 text.*--encoding/;

  it.each<[string, Buffer]>([
    ['utf-16le', Buffer.from(`\ufeff${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
    ['utf-16be', Buffer.from(CLEAN, 'utf16le').swap16()],
    ['windows-1252', Buffer.from(CLEAN, 'latin1')],
    ['windows-1252', Buffer.from(CLEAN.replace('\n', `\n${' '.repeat(300_000)}\n`), 'latin1')],
  ])('is refused, and read once it is called %s', async (encoding, content) => {
    await expect(read(content)).rejects.toThrow(REFUSAL);
    expect(predictionsOf(await read(content, { encoding }))).toEqual(EXPECTED);
  });

  it('is refused for one stray byte, and for UTF-16 that holds only ASCII', async () => {
    await expect(read(Buffer.concat([Buffer.from(CLEAN), Buffer.of(0xe8)]))).rejects.toThrow(REFUSAL);
    await expect(read(Buffer.from(`${HEADER}q1,a,A,1,1`, 'utf16le'))).rejects.toThrow(REFUSAL);
  });

  it.each([
    ['shift_jis', '\x83\x43', '\x83\x63', ['イ', 'ツ']],
    ['windows-1252', '\x80', '\x93', ['€', '“']],
  ])('keeps its characters apart in %s', async (encoding, one, other, models) => {
    const content = Buffer.from(`${HEADER}q1,${one},A,0.5,1\nq1,${other},A,0.5,1\n`, 'latin1');
    expect(
      predictionsOf(await read(content, { encoding }))
        .map((row) => row[1])
        .sort(),
    ).toEqual(models.sort());
  });
});

describe('nothing is dropped silently', () => {
  it('counts blank confidences, blank grades, repeats and conflicts', async () => {
    const log = await read(`${HEADER}q0,a,A,,1\nq1,a,A,0.5,\nq1,a,A,0.5,\nq1,a,B,0.9,1\nq1,b,A,NaN,1\n`);
    expect(predictionsOf(log)).toEqual([
      ['q0', 'a', 'a', NaN, 1],
      ['q1', 'a', 'a', 0.5, -1],
      ['q1', 'b', 'a', NaN, 1],
    ]);
    expect(log.notes.map((note) => note.replace(/^.*: /, '')).sort()).toEqual([
      '1 row skipped for conflicting with an earlier row of that task and model (line 5).',
      '1 row skipped for repeating an earlier row (line 4).',
      '2 rows not graded (first at line 3).',
      '2 rows used without a confidence (first at line 2).',
    ]);
  });

  it('takes a missing JSON key or a NaN as blank', async () => {
    const log = await read(
      '{"id":1,"model":"a","confidence":NaN}\n{"correct":true,"id":2,"model":"a","confidence":0,"answer":"NaN"}',
    );
    expect(predictionsOf(log)).toEqual([
      ['1', 'a', undefined, NaN, -1],
      ['2', 'a', 'nan', 0, 1],
    ]);
  });
});

describe('a message names the cause, the line and what to do', () => {
  it.each<[string, string | Buffer, RegExp]>([
    ['0 to 10', withConfidences('7', '9'), /line 3: the highest confidence is 9.*--scale 10/],
    ['0.9 beside 85', withConfidences('0.9', '85'), /line 3: .*85 here, but 0.9 at line 2.*--scale mixed/],
    ['a word', withConfidences('high'), /line 2: the confidence "high" is not a number/],
    ['a negative', withConfidences('-0.1'), /line 2: .*outside/],
    ['120%', withConfidences('120%'), /line 2: .*outside/],
    ['an unquoted decimal comma', withConfidences('0,5'), /line 2: this row has 6 cells/],
    ['partial credit', `${HEADER}q,m,A,1,0.5`, /line 2: "0.5" in the column "correct" is not a grade/],
    [
      'a line after quoted line breaks',
      `title\r\n${HEADER}q,m,"a\r\nb\nc",1,1\r\n\r\nq,,A,1,1`,
      /line 7: this row has no model/,
    ],
    ['an open quote', `${CLEAN}q3,m,"A,1,1\nq4,m,A,1,1`, /line 5: a quote opens/],
    [
      'a missing column',
      'task_id,model,confidence,mark\nq,m,1,1',
      /no correct column.*"mark".*--column correct=/,
    ],
    ['unknown headers', 'a,b,c,d\nq,m,1,correct', /line 1: there is no task_id column. The columns are "a"/],
    [
      'two likely columns',
      'item_id,question_id,model,confidence,correct\n1,1,m,1,1',
      /--column task_id=item_id/,
    ],
    [
      'ids reused across workloads',
      'set,id,dataset,model,confidence,correct\n,1,a,m,1,1\n,1,b,m,1,1',
      /line 3: .*task_id=dataset\+id/,
    ],
    ['broken JSON Lines', `${RECORDS[0]}\n\n{"task_id"`, /line 3: this is not valid JSON/],
    ['a broken JSON array', `[\n${RECORDS[0]},\n{oops}\n]`, /line 3: /],
    [
      'ids as JSON keys',
      JSON.stringify({ ...new Array(1001).fill(1) }),
      /line 1: .*over 1000 different keys/,
    ],
    ['a cut gzip', gzipSync(CLEAN).subarray(0, 40), /cut short/],
    ['a spreadsheet', Buffer.from('PK\x03\x04\0\0'), /save it as CSV/],
    ['a binary file', Buffer.from('\x7fELF\x02\x01\0\0\0\0'), /not UTF-8 text/],
    ['no rows', HEADER, /no rows/],
    ['nothing', '', /is empty/],
  ])('%s', async (_, content, message) => {
    const error = await read(content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toMatch(message);
  });

  it('and the flag that it names settles it', async () => {
    const confidences = async (content: string, options: ReadOptions) => [
      ...(await read(content, options)).rows.confidence,
    ];
    expect(await confidences(withConfidences('7', '8.5'), { scale: '10' })).toEqual([0.7, 0.85]);
    expect(await confidences(withConfidences('0.9', '85'), { scale: 'mixed' })).toEqual([0.9, 0.85]);
    expect(await confidences(withConfidences('0.9', '85'), { scale: '100' })).toEqual([0.009, 0.85]);
    await expect(read(withConfidences('85'), { scale: '10' })).rejects.toThrow('above --scale 10');
    const log = await read('id,dataset,model,sure,correct\n1,a,m,1,1\n1,b,m,1,1', {
      columns: { task_id: 'dataset+id', confidence: 'sure' },
    });
    expect([log.taskIds, log.workloads]).toEqual([
      ['a/1', 'b/1'],
      ['a', 'b'],
    ]);
  });
});

it('tells long answers apart, by either rule', async () => {
  const long = 'x'.repeat(100);
  const content = `${HEADER}q,a,${long}A,1,1\nq,b,${long}a,1,1\nq,c,${long}b,1,1`;
  expect([...(await read(content)).rows.answer]).toEqual([0, 0, 1]);
  expect([...(await read(content, { match: 'exact' })).rows.answer]).toEqual([0, 1, 2]);
});

describe('fuzzing', () => {
  it('returns any text that was written in quotes', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a,;\t|"\r\n é😀#=\\'), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(
        fc.array(text, { minLength: 1 }),
        fc.constantFrom(...',;\t|'),
        fc.constantFrom('\n', '\r\n'),
        async (answers, separator, end) => {
          const rows = answers.map((answer, task) => [task, 'm', `"${answer.replaceAll('"', '""')}"`, 1, 1]);
          const content = [HEADER.trim().split(','), ...rows].map((cells) => cells.join(separator)).join(end);
          const log = await read(content, { verbatimAnswers: true });
          expect(predictionsOf(log).map(([, , answer]) => answer)).toEqual(answers);
        },
      ),
      { seed: 1, numRuns: 150 },
    );
  });

  it('either refuses a damaged file with a printable message, or gives figures from 0 to 1', async () => {
    const originals = [
      CLEAN,
      RECORDS.join('\n'),
      `[${RECORDS.join()}]`,
      gzipSync(CLEAN),
      Buffer.from(CLEAN, 'utf16le'),
    ];
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('",\n\r{}[]%-e.9\x1b')));
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.array(byte, { maxLength: 2 })), {
      minLength: 1,
      maxLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...originals), edits, async (original, changes) => {
        const bytes = [...Buffer.from(original)];
        for (const [at, removed, added] of changes) bytes.splice(at % bytes.length, removed, ...added);
        const result = await read(Buffer.from(bytes))
          .then(
            (log) =>
              backtest(log, { method: 'raw', against: [], breakdown: false }).summary.methods.raw!.brier,
          )
          .catch((error) => error);
        if (result instanceof UsageError) expect(result.message).not.toMatch(/\p{Cc}/u);
        else expect(Math.abs(result - 0.5)).toBeLessThanOrEqual(0.5);
      }),
      { seed: 1, numRuns: 600 },
    );
  });
});

test.each(['\n', '\r\n'])(
  'a long file whose first quote comes late keeps its rows and lines (%j)',
  async (end) => {
    const rows = Array.from({ length: 40_000 }, (_, task) => `task-${task},m,A,0.5,1`);
    const file = (...last: string[]) =>
      [HEADER.trim(), ...rows, `last,m,"two${end}lines",0.5,0`, ...last].join(end);
    const predictions = predictionsOf(await read(file()));
    expect(predictions.map(([taskId]) => taskId)).toEqual([...rows.map((row) => row.split(',')[0]), 'last']);
    expect(predictions.at(-1)).toEqual(['last', 'm', 'two\nlines', 0.5, 0]);
    await expect(read(file('bad,m,A,high,1'))).rejects.toThrow('line 40004:');
  },
);
