// Files that a reader could take for something else. Every flag that a message offers must then be accepted.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { wholeLog } from '../replay/stream';
import { readLog, type ReadOptions } from './read-log';

const folder = mkdtempSync(join(tmpdir(), 'calibrant-guesses-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Uint8Array, options?: ReadOptions) {
  writeFileSync(join(folder, 'log'), content);
  return readLog([join(folder, 'log')], options);
}
const table = (header: string, row: (at: number) => string, count = 12) =>
  [header, ...Array.from({ length: count }, (_, at) => row(at))].join('\n');
const lines = (...records: object[]) => records.map((record) => JSON.stringify(record)).join('\n');
const fixture = (name: string) => join(__dirname, 'fixtures', name);
const said = (content: string | Uint8Array, options?: ReadOptions) =>
  read(content, options).then(
    ({ notes }) => notes.join('\n'),
    ({ message }) => `Stopped: ${message}`,
  );

const FLAG = /--(column|ungraded) ("[^"]*"|\S*[^\s.,])/;

/** The options of each run of flags that needs no name filled in. */
function hintsIn(message: string): ReadOptions[] {
  const runs = message.match(new RegExp(`(?:${FLAG.source} ?)+`, 'g')) ?? [];
  return runs
    .filter((run) => !run.includes('NAME'))
    .map((run) => {
      const flags = [...run.matchAll(new RegExp(FLAG, 'g'))].map(([, name, word]) => [
        name,
        word.replaceAll('"', ''),
      ]);
      const values = (wanted: string) => flags.flatMap(([name, value]) => (name === wanted ? value : []));
      return {
        columns: Object.fromEntries(values('column').map((each) => each.split('='))),
        ungraded: values('ungraded'),
      };
    });
}

test.each([
  [
    table('id,answer,t1,t1_prob,t2,t2_prob', (at) => `${at},A,A,0.9,B,0.1`),
    /^Stopped.*no correct column.*"t1_prob"/,
  ],
  [
    table('Correct_option,answer_index,LLM_answer,IsLLM_Correct', () => 'A,0,A,True'),
    /^Stopped.*task_id=@row/,
  ],
  [
    table('id,correct,first_conf,last_conf', (at) => `${at},1,0.5,0.6`),
    /confidence=first_conf or --column confidence=last_conf/,
  ],
  [
    table('id,confidence,correct,call_cost_usd,predicted_letter', (at) => `${at},0.5,1,2,A`),
    /answer=predicted_letter[^]*cost=call_cost_usd/,
  ],
  [table('id,confidence,correct,spend', (at) => `${at},0.5,1,2`), /cost=spend/],
  [
    table('id,answer_a,judge_a,answer_b,judge_b', (at) => `${at},A,1,B,0`),
    /^Stopped.*"answer_a".*correct=judge/,
  ],
  [
    table('id,answer,correct', (at) => `${at},A,${at % 3 ? 1 : -1}`),
    /^Stopped(?!.*correct_answer=).*--ungraded -1/,
  ],
  [
    table('id,answer,correct', (at) => `${at},A,${at < 5 ? 1 : 'not run'}`),
    /^Stopped(?!.*correct_answer=).*--ungraded "not run"/,
  ],
  [table('id,answer,correct', (at) => `${at},A,B`), /^Stopped.*correct_answer=correct/],
  [table('id,answer,prediction', (at) => `${at},A,A`), /^Stopped.*correct_answer=answer/],
  [table('id,Is correct,was_correct', (at) => `${at},1,0`), /^Stopped.*"correct=Is correct"/],
  [table('set,id,correct', (at) => `${at % 2},${at >> 1},${at % 2}`), /^Stopped.*task_id=set\+id/],
  [table('id,answer,score', (at) => `${at},A,1`), /^Stopped.*correct=score/],
])('each flag that is offered is accepted: %#', async (content, expected) => {
  const message = await said(content);
  expect(message).toMatch(expected);
  expect(hintsIn(message)).not.toEqual([]);
  for (const options of hintsIn(message)) expect(await said(content, options)).not.toMatch(/^Stopped/);
});

test.each([
  ['id,gold,answer,t1,t1_prob,t2,t2_prob', 'A,A,A,0.9,B,0.1'],
  ['id,Correct_option,answer_index,LLM_answer,IsLLM_Correct', 'A,0,A,True'],
  ['id,gold,initial_answer,initial_confidence,final_answer,final_confidence', 'A,B,0.2,A,0.9'],
])('%s is one model, and right', async (header, row) => {
  const { models, rows } = await read(table(header, (at) => `${at},${row}`));
  expect([models, rows.grade[0]]).toEqual([['log'], 1]);
  if (header.includes('final')) expect(rows.confidence[0]).toBe(0.9);
});

test("a wide table's grades can have any name, and a third grade is no grade", async () => {
  const content = table('id,answer_a,judge_a,answer_b,judge_b', (at) => `${at},A,1,B,${at ? 0 : '-1.0'}`, 2);
  const { models, rows } = await read(content, { columns: { correct: 'judge' }, ungraded: ['-1'] });
  expect([models, [...rows.grade]]).toEqual([
    ['a', 'b'],
    [1, -1, 1, 0],
  ]);
});

test.each([
  ['one model', '1,Q,a,1\n2,Q,a,0\n3,R,a,1', ['1', '2', '3']],
  ['shared ids', '1,Q,a,1\n2,Q,a,1\n1,Q,b,1\n2,Q,b,0', ['1', '2']],
  ['ids that number the rows', '1,Q,a,1\n2,Q,b,1\n3,R,a,1\n4,R,b,0', ['Q', 'R']],
])('an id beside a question, with %s', async (_, rows, taskIds) => {
  expect((await read(`id,question,model,correct\n${rows}`)).taskIds).toEqual(taskIds);
});

test('failed calls that are graded wrong are counted, and so are answers that count from another start', async () => {
  const failed = table('id,answer,correct,error', (at) => (at % 4 ? `${at},A,1,` : `${at},,0,timeout`));
  expect(await said(failed)).toContain('3 rows graded wrong with no answer');
  const shifted = (start: number) =>
    table('id,answer,gold', (at) => `${at},${at % 6 ? at % 4 : 2},${(at % 4) + start}`, 24);
  expect(await said(shifted(1))).toMatch(/Warning: .* one below the correct answer/);
  expect(await said(shifted(0))).not.toContain('Warning');
});

test('evaluation tools: a test with no assertion has no grade, and acc and costs are read', async () => {
  const result = (testIdx: number, reason: string) => ({
    testIdx,
    provider: 'p',
    success: true,
    gradingResult: { reason },
  });
  expect([
    ...(await read(lines(result(0, 'No assertions'), result(1, 'All assertions passed')))).rows.grade,
  ]).toEqual([-1, 1]);

  const sample = (id: number, acc: number) => ({
    doc_id: id,
    doc: { answer: 3 },
    target: '1',
    filtered_resps: [
      ['-3.2', 'False'],
      ['-0.1', 'True'],
    ],
    acc,
  });
  const harness = await read(lines(sample(0, 1), sample(1, 0)));
  expect([[...harness.rows.grade], harness.answers]).toEqual([[1, 0], ['1']]);

  const inspect = JSON.parse(readFileSync(fixture('inspect.json'), 'utf8'));
  for (const each of inspect.samples)
    each.model_usage = { 'mockllm/model': { total_cost: 0.25 }, grader: { total_cost: 9 } };
  expect([...(await read(JSON.stringify(inspect))).rows.cost]).toEqual([0.25, 0.25]);
});

test("Parquet's binary and 38-digit ids stay apart", async () => {
  const idsIn = async (column: string) =>
    (await readLog([fixture('long-ids.parquet')], { columns: { task_id: column } })).taskIds;
  expect(await idsIn('binary')).toEqual(['ff01', 'fe01']);
  expect(await idsIn('decimal')).toEqual([`1${'0'.repeat(37)}`, `1${'0'.repeat(36)}1`]);
});

test('a stray cell at the far corner of a sheet, endless columns and JSON nested 100,000 deep, are refused by name', async () => {
  const parts = unzipSync(readFileSync(fixture('titled.xlsx')));
  const stray = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>';
  const sheet = 'xl/worksheets/sheet1.xml';
  parts[sheet] = strToU8(Buffer.from(parts[sheet]).toString().replace('</sheetData>', stray));
  expect(await said(zipSync(parts))).toMatch(/^Stopped.*XFD1048576/);
  expect(await said(`id,correct${',x'.repeat(100_000)}\n1,1`)).toMatch(/^Stopped.*over 5,000 columns/);
  const deep = '['.repeat(100_000) + ']'.repeat(100_000);
  for (const content of [deep, `{"rows": ${deep}}`, `{"id": 1, "correct": 1}\n{"id": ${deep}}`])
    expect(await said(content)).toMatch(/^Stopped.*nested over 500 levels/);
});

test('a grade passes only to the same text, once equal answers have been graded by how they are written', async () => {
  const last = async (rows: string) => [
    ...wholeLog(
      await read(`id,model,answer,correct\n${rows}\n2,a,return y,1\n2,b,return Y,\n2,c,return y,`),
    ).gradeOfSlot.slice(-2),
  ];
  expect(await last('1,a,return x,1\n1,b,return X,1')).toEqual([1, 1]);
  expect(await last('1,a,return x,1\n1,b,return X,0')).toEqual([-1, 1]);
});
