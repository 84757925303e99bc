// The Python package runs the same file.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { rawVote } from '#core';
import { agreement } from './confidence/agreement';
import { statedConfidence } from './confidence/stated';
import { fieldConfidences, tokenConfidence } from './confidence/token';
import { digestOf } from './digest';
import { comparableAnswer, likenessRows } from './equal-answers';
import { KnownThresholds } from './thresholds';
import { localVote, localVoteByField } from './vote';

const vectors = JSON.parse(readFileSync(join(__dirname, '../vectors.json'), 'utf8'));
const each = (name: string) => test.each<any[]>(vectors[name]);
const near = (value: number | null) => (value === null ? undefined : expect.closeTo(value, 9));

each('stated')('%j states %j', (text, expected) => {
  expect(statedConfidence(text)).toBe(expected ?? undefined);
});

each('token')('the tokens of %s with %j give %j', (name, options, expected) => {
  expect(tokenConfidence(vectors.responses[name], options)).toEqual(near(expected));
});

describe('whole results', () => {
  let warn: jest.SpyInstance;
  beforeEach(() => (warn = jest.spyOn(console, 'warn').mockImplementation()));
  afterEach(() => warn.mockRestore());

  each('results')('%s states %j, and its tokens give %j', (name, stated, token) => {
    expect(statedConfidence(vectors.responses[name])).toBe(stated ?? undefined);
    expect(tokenConfidence(vectors.responses[name], { answer: 'B' })).toEqual(near(token));
    expect(warn).not.toHaveBeenCalled();
  });

  test("an AI SDK result without the provider's body gives none, with one warning that says how to get it", () => {
    const result = { text: 'B', finishReason: 'stop', providerMetadata: {}, response: {} };
    expect([tokenConfidence(result), tokenConfidence(result)]).toEqual([undefined, undefined]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('include: {responseBody: true}')]]);
  });

  test('an unknown shape gives none, with one warning that shows no value', () => {
    const unknown = { verdict: 'secret' };
    expect([tokenConfidence(unknown), statedConfidence(unknown)]).toEqual([undefined, undefined]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('["verdict"]')]]);
    expect(warn.mock.calls[0][0]).not.toContain('secret');
  });
});

test('agreement compares objects by value, and takes NaN for a missing sample', () => {
  const kinds = [
    (n: number) => new Date(n),
    (n: number) => new Map([['n', n]]),
    (n: number) => ({ tags: new Set([n]), id: BigInt(n) }),
  ];
  for (const make of kinds)
    expect(agreement([1, 2, 2, 3].map(make))).toEqual({ answer: make(2), confidence: 0.5 });
  expect(agreement([NaN, NaN, NaN, 4])).toEqual({ answer: 4, confidence: 0.25 });
  expect(() => agreement([Promise.resolve(1), Promise.resolve(2)])).toThrow('Promise has no fields');
});

each('fields')('the fields of %s with %j', (name, options, expected) => {
  expect(fieldConfidences(vectors.responses[name], options)).toEqual(
    Object.fromEntries(Object.entries<number>(expected).map(([path, value]) => [path, near(value)])),
  );
});

each('agreement')('%j under %s agree on %j', (samples, match, expected) => {
  expect(agreement(samples, { match })).toEqual(
    expected ? { answer: expected[0], confidence: expected[1] } : undefined,
  );
});

each('digests')('%j under %s is %j', (answer, match, text, digest) => {
  expect(comparableAnswer(answer, match)).toBe(text);
  expect(digestOf(answer, { ...vectors.digestOptions, match })).toBe(digest ?? undefined);
});

each('values')('under value, %j stands for %j', (text, answers) => {
  for (const answer of answers) {
    expect(comparableAnswer(answer, 'value')).toBe(text);
  }
});

test('under value, a number equals each way to write it, and no other number', () => {
  const double = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(double, double, fc.bigInt(), (a, b, long) => {
      expect(comparableAnswer(a.toExponential(), 'value')).toBe(comparableAnswer(a, 'value'));
      expect(comparableAnswer(a, 'value') === comparableAnswer(b, 'value')).toBe(a === b);
      expect(comparableAnswer(long.toLocaleString('en-US'), 'value')).toBe(
        comparableAnswer(`${long}.00`, 'value'),
      );
      expect(comparableAnswer(`${long}`, 'value')).not.toBe(comparableAnswer(`${long + 1n}`, 'value'));
    }),
    { seed: 1, numRuns: 500 },
  );
});

each('votes')('the local vote on %j under %s picks %s, in either order', (candidates, match, model) => {
  expect(localVote(candidates, 0, match).model).toBe(model);
  expect(localVote(candidates.toReversed(), 0, match).model).toBe(model);
});

each('fallbacks')('the fallback, %s', (_, exchanges, request, threshold, abstained) => {
  const known = new KnownThresholds();
  for (const [earlier, reply] of exchanges) known.note(earlier, reply);
  const candidates = [{ model: 'm', confidence: 0.99 }];
  expect(localVote(candidates, known.inForce(request), 'exact')).toMatchObject({ threshold, abstained });
});

test("the local vote picks what the service's raw vote picks", () => {
  const candidate = fc.record({
    answer: fc.constantFrom('x', 'y', 'z', null),
    confidence: fc.option(fc.nat(10).map((tenths) => tenths / 10)),
  });
  fc.assert(
    fc.property(fc.array(candidate, { minLength: 1, maxLength: 8 }), (drawn) => {
      const candidates = drawn.map((each, index) => ({ ...each, model: `m${index}` }));
      expect(localVote(candidates, 0, 'exact').model).toBe(candidates[rawVote(candidates)].model);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('wrong options raise', () => {
  expect(() => tokenConfidence({}, { aggregation: 'median' as any })).toThrow(/one of: product/);
  expect(() => tokenConfidence({}, { answer: 'B', field: 'answer' })).toThrow(/not both/);
});

each('differences')('%j does not support %j', (one, other) => {
  expect(likenessRows([one, other, one])).toEqual([[], [0], [0, expect.any(Number)]]);
});

each('likenesses')('%j and %j are %d%% alike', (one, other, percent) => {
  expect([likenessRows([one, other])[1], likenessRows([other, one])[1]]).toEqual([[percent], [percent]]);
  expect(percent).toBeGreaterThanOrEqual(50);
});

test('long answers that differ only where they are not compared do not support each other', () => {
  const around = (middle: string) => `${'word '.repeat(2000)}${middle}${' word'.repeat(2000)}`;
  expect(likenessRows([around('42'), around('43')])[1]).toEqual([0]);
});

each('fieldVotes')('a local vote on the fields of %j gives %j', (answers, expected) => {
  const candidates = answers.map((answer, index) => ({ model: `m${index}`, answer }));
  expect(localVoteByField(candidates, 0, 'normalized')).toMatchObject({ abstained: expected === null });
  expect(localVoteByField(candidates, 0, 'normalized').answer).toEqual(expected);
});
