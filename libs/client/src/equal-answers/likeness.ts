// How much wording two answers share. The Python client does the same, and both are held to one file of vectors.
import { type Answer, textOf } from './match';

/** Among more answers than this, each is compared with so many on either side of it. */
export const COMPARED_NEIGHBOURS = 15;
/** Of a longer answer, the start and the end are compared. */
const CHARACTERS_OF_EACH = 8000;
const CHARACTERS_IN_ALL = 64_000;

const IDEOGRAPHS = String.raw`\u3041-\u3096\u3400-\u9fff\u{20000}-\u{323af}`;
const UNSPACED_LETTERS = String.raw`\u0e01-\u0e4e\u0e81-\u0ecd\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3`;
const KATAKANA = String.raw`\u30a1-\u30fa\u30fc`;
const LETTER = String.raw`(?![${IDEOGRAPHS}${UNSPACED_LETTERS}${KATAKANA}])[\p{L}\p{M}\p{N}]`;
const TOKEN = new RegExp(
  String.raw`([${IDEOGRAPHS}])|([${UNSPACED_LETTERS}])|([${KATAKANA}]+)|` +
    String.raw`((?:${LETTER})+(?:(?:['’]|(?<=\d)[.,](?=\d))(?:${LETTER})+)*)|` +
    // Signs that change what a formula or a program says. A hyphen and an exclamation mark at a word's end do not.
    String.raw`[<>=+*/%&|^~$]|!(?=[^\s!])|(?<![A-Za-z])-`,
  'gu',
);

const STEM_LENGTH = 6;
const SHORT_WORD = 3;
/** With no list of words, length stands in for importance. Names and numbers are what answers are about. */
const WEIGHTS = { short: 1, word: 5, fact: 25 };
/** In 24ths of a word, so that a character of a script without spaces is a whole number. */
const SIZES = { word: 24, ideograph: 8, letter: 3 };
const SMALL_EDIT = 3 * SIZES.word;

interface Wording {
  tokens: string[];
  sizes: number[];
  weights: Map<string, number>;
  total: number;
  isCut: boolean;
}

function ends(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = length >> 1;
  const [start, end] = [[...text.slice(0, length + 2)], [...text.slice(-length - 2)]];
  if (text.length <= 2 * length && [...text].length <= length) return text;
  return `${start.slice(0, half).join('')} ${end.slice(-half).join('')}`;
}

function wordingOf(text: string, length: number): Wording {
  const compared = ends(text, length);
  const wording: Wording = { tokens: [], sizes: [], weights: new Map(), total: 0, isCut: compared !== text };
  const { tokens, sizes, weights } = wording;
  for (const [written, ideograph, letter, katakana] of ends(compared.normalize('NFKC'), 2 * length).matchAll(
    TOKEN,
  )) {
    const token = written.toLowerCase().replaceAll('’', "'");
    const size = ideograph ? SIZES.ideograph : letter ? SIZES.letter : SIZES.word;
    const isShort = written.length <= SHORT_WORD;
    const isNumber = /\d/.test(token);
    const isName =
      katakana !== undefined || (written !== written.toLowerCase() && (tokens.length > 0 || !isShort));
    let key = isNumber ? token.replace(/,(?=\d{3})/g, '') : token.slice(0, STEM_LENGTH);
    let weight = isNumber || isName ? WEIGHTS.fact : isShort ? WEIGHTS.short : WEIGHTS.word;
    // Where there are no spaces, two characters in a row stand for a word.
    if (size < SIZES.word && size === sizes.at(-1)) [key, weight] = [tokens.at(-1) + token, WEIGHTS.word];
    tokens.push(isNumber ? key : token);
    sizes.push(size);
    weights.set(key, Math.max(weight, weights.get(key) ?? 0));
  }
  for (const weight of weights.values()) wording.total += weight;
  return wording;
}

/**
 * Whether one is the other with a few words put in or replaced. That is how a negation looks in any language, and a
 * changed name or operator. Undefined if they are the same.
 */
function isSmallEdit(a: Wording, b: Wording): boolean | undefined {
  const shorter = Math.min(a.tokens.length, b.tokens.length);
  let [before, after] = [0, 0];
  while (before < shorter && a.tokens[before] === b.tokens[before]) before++;
  while (before + after < shorter && a.tokens.at(-1 - after) === b.tokens.at(-1 - after)) after++;
  const [one, other] = [a, b].map(({ sizes }) => {
    let size = 0;
    for (let at = before; at < sizes.length - after && size <= SMALL_EDIT; at++) size += sizes[at];
    return size;
  });
  if (one + other === 0) return undefined;
  // An opening or a closing phrase may be a few words long, and say nothing.
  const isPhrase = before === 0 || (after === 0 && Math.min(one, other) === 0);
  return Math.max(one, other) <= (isPhrase ? SIZES.word : SMALL_EDIT);
}

/** What one answer has of its own: its weight, and how many facts and other words. */
function apart(one: Wording, other: Wording): { share: number; facts: number; words: number } {
  let [lacking, facts, words] = [0, 0, 0];
  for (const [key, weight] of one.weights) {
    if (other.weights.has(key)) continue;
    lacking += weight;
    if (weight === WEIGHTS.fact) facts += 1;
    else if (weight === WEIGHTS.word) words += 1;
  }
  return { share: Math.floor((100 * (one.total - lacking)) / one.total), facts, words };
}

function likenessOf(a: Wording, b: Wording): number {
  if (a.total === 0 || b.total === 0) return 0;
  const isEdit = isSmallEdit(a, b);
  if (isEdit === undefined) return a.isCut || b.isCut ? 0 : 100;
  if (isEdit) return 0;
  const [one, other] = [apart(a, b), apart(b, a)];
  const differsInFacts = one.facts > 0 && other.facts > 0 && one.words + other.words <= 2;
  return differsInFacts ? 0 : Math.max(one.share, other.share);
}

/**
 * For each answer, its likeness from 0 to 100 to the one before it, the one before that, and so on. It is the share of
 * one answer's words that the other has, and 0 for two that say nearly the same and so must mean their difference.
 * `sets` is how many such calls share one request, and so its bound on the work.
 */
export function likenessRows(answers: readonly Answer[], sets = 1): number[][] {
  const length = Math.min(CHARACTERS_OF_EACH, Math.floor(CHARACTERS_IN_ALL / sets / answers.length));
  const wordings = answers.map((answer) => wordingOf(textOf(answer), length));
  return wordings.map((wording, place) =>
    wordings
      .slice(Math.max(0, place - COMPARED_NEIGHBOURS), place)
      .reverse()
      .map((earlier) => likenessOf(wording, earlier)),
  );
}
