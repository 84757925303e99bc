// The one rule for equal answers. It lives in the client, which is installed alone, and the services import it.
import { canonicalValue } from './match-value';
import { sortedJson } from './sorted-json';

/** How a pool decides that two answers are equal. `text` is `normalized`, and lets answers that are alike support each other. */
export const MATCH_RULES = ['normalized', 'exact', 'value', 'text'] as const;
export type MatchRule = (typeof MATCH_RULES)[number];

/** An object must be plain JSON: an object or an array. The order of its keys does not matter. */
export type Answer = string | number | boolean | object;

export function textOf(answer: Answer): string {
  return typeof answer === 'object' ? sortedJson(answer) : String(answer);
}

const PRINTABLE_ASCII = /^[ -~]*$/;

/**
 * The text whose equality is the answers' equality, or null for an answer that agrees with nobody.
 * Stored digests depend on these rules, so a change splits the tasks that are open at an upgrade.
 */
export function comparableAnswer(answer: Answer | null | undefined, rule: MatchRule): string | null {
  if (!MATCH_RULES.includes(rule)) throw new TypeError(`match must be ${MATCH_RULES.join(' or ')}`);
  if (answer === undefined || answer === null) return null;
  let text = textOf(answer);
  if (!PRINTABLE_ASCII.test(text)) {
    text = text.replace(/\r\n?/g, '\n');
    text = rule === 'exact' ? withoutOuterNewlines(text) : text.normalize('NFC');
  }
  if (rule === 'exact') return text || null;
  const normalized = text.trim().toLowerCase();
  if (normalized === '') return null;
  return rule === 'value' ? canonicalValue(normalized) : normalized;
}

// A loop, because /\n+$/ takes quadratic time on many inner newlines.
function withoutOuterNewlines(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && text[start] === '\n') start++;
  while (end > start && text[end - 1] === '\n') end--;
  return text.slice(start, end);
}
