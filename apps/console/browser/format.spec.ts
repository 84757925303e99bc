import { shortenerFor, change, shortened } from './format';

test('a long name keeps its ending, and no character is cut in two', () => {
  expect(shortened('provider/a-very-long-family-name-2026-01-05', 24)).toBe('provider…name-2026-01-05');
  expect(shortened('😀'.repeat(10), 6)).toBe('😀😀…😀😀😀');
});

test('an alarm says what changed, and not that a model is underconfident', () => {
  expect([change('overconfident'), change('underconfident')]).toEqual([
    'right less often',
    'right more often',
  ]);
});

test('long names that differ only in the middle are not shortened to look the same', () => {
  const names = [
    'customer-support-europe-tier-one-v2',
    'customer-support-africa-tier-one-v2',
    'z'.repeat(40),
  ];
  expect(names.map(shortenerFor(names, 15))).toEqual([names[0], names[1], 'zzzzz…zzzzzzzzz']);
});
