import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { comparableAnswer, MATCH_RULES } from '#client/equal-answers';
import { type Log, signalsOfRow } from './log';
import { readLog, type ReadOptions } from './read-log';

const folder = mkdtempSync(join(tmpdir(), 'calibrant-columns-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(lines: (string | object)[], options?: ReadOptions) {
  const file = join(folder, 'log');
  writeFileSync(
    file,
    lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'),
  );
  return readLog([file], options);
}
const withCells = (headers: string, ...cells: string[]) => [
  `task_id;model;confidence;correct;${headers}`,
  ...cells.map((cell, task) => `t${task};m;1;1;${cell}`),
];
const signalsOf = ({ rows }: Log) => Array.from(rows.task, (_, row) => signalsOfRow(rows, row));
const notesOf = (log: Log) => log.notes.join('\n');

test('a file with no confidence column is used, and the note says how to name one', async () => {
  const log = await read(['task_id,model,sure,correct', 'q,a,1,1', 'q,b,1,0', 'q,b,1,0']);
  expect([...log.predictions].map((row) => log.rows.confidence[row])).toEqual([NaN, NaN]);
  expect(notesOf(log)).toMatch(/3 rows used without a confidence.*"sure".*--column confidence=NAME/);
  expect(notesOf(log)).toMatch(/1 row skipped for repeating/);
});

describe('signals', () => {
  const EXPECTED = [
    [
      ['judge', 4],
      ['token', -0.5],
    ],
    [['judge', 1]],
    undefined,
  ];
  const json = (task: number, rest: object) => ({ task_id: task, model: 'm', correct: 1, ...rest });

  test.each<[string, (string | object)[]]>([
    ['columns', withCells('signal_token;signal_judge;signal_unused', '-0.5;4;', ';1;', 'NaN;n/a;')],
    ['columns as people write them', withCells('Signal token;signals.judge', '−0,5;4,0', '; true', '-;')],
    [
      'a cell that pandas wrote',
      withCells('signals', "{'token': -0.5, 'judge': 4}", "{'token': nan, 'judge': True}", '{}'),
    ],
    [
      'JSON',
      [
        json(0, { signals: { token: -0.5, judge: 4 } }),
        json(1, { signals: { token: null }, signal_judge: 1 }),
        json(2, {}),
      ],
    ],
  ])('are read from %s, in the order of their names', async (_, lines) => {
    expect(signalsOf(await read(lines))).toEqual(EXPECTED);
  });

  test.each([
    [
      ['1,200', '950', '12,000.5'],
      [1200, 950, 12000.5],
    ],
    [
      ['1,200', '0,5'],
      [1.2, 0.5],
    ],
    [
      ['1 200', '85 %', '1E-3'],
      [1200, 0.85, 0.001],
    ],
  ])('%j are %j', async (cells, values) => {
    expect([...(await read(withCells('signal_x', ...cells))).rows.signals[0].values]).toEqual(values);
  });

  test.each([
    ['0,5', [1200, 1.2]],
    ['0.5', [1.2, 1200]],
  ])('beside a confidence of %s, 1.200 and 1,200 are %j', async (confidence, values) => {
    const log = await read([...withCells('signal_x', '1.200', '1,200'), `u;m;${confidence};1;`]);
    expect([...log.rows.signals[0].values]).toEqual([...values, NaN]);
  });

  const nine = Array.from({ length: 9 }, (_, index) => `signal_${index}`).join(';');
  test.each([
    [
      withCells('signal_x', '1', 'high'),
      /line 3: "high" in the signal "x" is not a finite number.*--column signals=/,
    ],
    [withCells('signal_x', '1e999'), /line 2: .*not a finite number/],
    [withCells('signal_x;signal x', '1;1'), /line 1: two columns hold the signal "x"/],
    [withCells(nine, '1;1;1;1;1;1;1;1;1'), /line 2: a log may have 8 signals, and "8" is one more/],
  ])('%j is refused, unless signals are ignored', async (lines, message) => {
    await expect(read(lines)).rejects.toThrow(message);
    expect((await read(lines, { columns: { signals: '' } })).rows.signals).toEqual([]);
  });
});

describe('costs', () => {
  test('are kept, and an unusable one is counted', async () => {
    const log = await read(withCells('Cost ($)', '0.002', '$0.5', '', 'free', '-1', '0'));
    expect([...log.rows.cost!]).toEqual([0.002, 0.5, NaN, NaN, NaN, 0]);
    expect(notesOf(log)).toMatch(/2 rows used without a cost.*first at line 5/);
  });

  test.each([
    [withCells('cost', 'low', 'high'), /2 rows used without a cost/],
    [withCells('cost (USD);cost (EUR)', '1;2'), /costs are left out.*--column cost=NAME/],
  ])('%j opens without them', async (lines, note) => {
    const log = await read(lines);
    expect([log.rows.cost, notesOf(log)]).toEqual([null, expect.stringMatching(note)]);
  });
});

describe('answers', () => {
  const rowsOf = (...rows: object[]) =>
    rows.map((row, model) => ({ task_id: 't', model, confidence: 0.5, ...row }));

  test.each([
    ['Paris', ['Paris', 'City of Paris'], 1],
    ['city of paris', '["Paris", "City of Paris"]', 1],
    ["l'eau", `['water', "l'eau"]`, 1],
    ['say "a"', `['say "a"']`, 1],
    ['Lyon', ['Paris', 'City of Paris'], 0],
    [null, ['Paris', null], 0],
    [[1, 2], [1, 2], 1],
    [[2, 1], [1, 2], 0],
    [
      [2, 1],
      [
        [1, 2],
        [2, 1],
      ],
      1,
    ],
    [{ a: 1, b: 2 }, { b: 2, a: 1 }, 1],
    ['[citation]', '[citation]', 1],
    ['Paris', [], -1],
  ])('%j against the gold %j is graded %i', async (answer, gold, grade) => {
    expect((await read(rowsOf({ answer, gold }))).rows.grade[0]).toBe(grade);
  });

  test.each(MATCH_RULES)('an object is sent as text that compares as it does under %s', async (match) => {
    const [first, second] = [
      { b: [1, 'X'], A: null },
      { A: null, b: [1, 'X'] },
    ];
    const log = await read(rowsOf({ answer: first, correct: 1 }, { answer: second, correct: 1 }), {
      verbatimAnswers: true,
    });
    expect(log.answers.map((text) => comparableAnswer(text, match))).toEqual([
      comparableAnswer(first, match),
    ]);
  });

  test('integers above 2^53 in JSON stay apart', async () => {
    const line = (digit: number) =>
      `{"task_id": 1, "model": ${digit}, "answer": 1234567890123456789${digit}, "gold": 12345678901234567890}`;
    expect([...(await read([line(0), line(1)], { match: 'value' })).rows.grade]).toEqual([1, 0]);
  });

  test('one nested too deep for the stack is refused by its line', async () => {
    const line = `{"task_id": 1, "model": "m", "correct": 1, "answer": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
    await expect(read([line])).rejects.toThrow(/line 1: this JSON is nested over/);
  });

  describe.each([false, true])('kept as written: %s', (verbatimAnswers) => {
    const spellings = rowsOf({ answer: '29', gold: 29 }, { answer: '29.00', gold: 29 });

    test('the notes name --match value where it would merge them', async () => {
      const log = await read(spellings, { verbatimAnswers });
      expect([...log.rows.grade]).toEqual([1, 0]);
      expect(notesOf(log)).toMatch(/1 row graded wrong that --match value would grade right \(line 2\)/);
      expect(notesOf(log)).toMatch(/On 1 task, such as "t".*--match value/);
    });

    test('and not where it is in use, or would change nothing', async () => {
      const merged = await read(spellings, { verbatimAnswers, match: 'value' });
      expect([...merged.rows.grade]).toEqual([1, 1]);
      const apart = rowsOf(
        { answer: 'B', gold: 'b' },
        { answer: 'b', gold: 'b' },
        { task_id: 'u', answer: 'B.', gold: 'c' },
      );
      expect(notesOf(merged) + notesOf(await read(apart, { verbatimAnswers }))).not.toMatch(/--match value/);
    });
  });
});
