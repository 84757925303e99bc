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
const [IDEOGRAPH, UNSPACED_LETTER, KATAKANA_WORD] = [IDEOGRAPHS, UNSPACED_LETTERS, KATAKANA].map(
  (characters) => new RegExp(`^[${characters}]`, 'u'),
);
/** No script without spaces has a character below this. */
const FIRST_UNSPACED = '\u0e01';
const TOKEN = new RegExp(
  String.raw`[${IDEOGRAPHS}${UNSPACED_LETTERS}]|[${KATAKANA}]+|` +
    String.raw`(?:${LETTER})+(?:(?:['’]|(?<=\d)[.,](?=\d))(?:${LETTER})+)*|` +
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

interface Word {
  token: string;
  /** The number of its stem. */
  key: number;
  size: number;
  weight: number;
  /** A short word with a capital is no name if it opens the answer. */
  openingWeight: number;
}

/** The words of one task's answers. Each is analysed once, and compared by number. */
class Lexicon {
  readonly keys = new Map<string, number>();
  private readonly words = new Map<string, Word>();

  keyOf(stem: string): number {
    let key = this.keys.get(stem);
    if (key === undefined) this.keys.set(stem, (key = this.keys.size));
    return key;
  }

  wordOf(written: string): Word {
    let word = this.words.get(written);
    if (!word) this.words.set(written, (word = this.analysed(written)));
    return word;
  }

  private analysed(written: string): Word {
    const isIn = (script: RegExp): boolean => written >= FIRST_UNSPACED && script.test(written);
    const lower = written.toLowerCase();
    const isNumber = /\d/.test(lower);
    const plain = lower.includes('’') ? lower.replaceAll('’', "'") : lower;
    const token = isNumber ? plain.replace(/,(?=\d{3})/g, '') : plain;
    const isShort = written.length <= SHORT_WORD;
    const usual = isNumber || isIn(KATAKANA_WORD) ? WEIGHTS.fact : isShort ? WEIGHTS.short : WEIGHTS.word;
    const weight = written === lower ? usual : WEIGHTS.fact;
    return {
      token,
      key: this.keyOf(isNumber ? token : token.slice(0, STEM_LENGTH)),
      size: isIn(IDEOGRAPH) ? SIZES.ideograph : isIn(UNSPACED_LETTER) ? SIZES.letter : SIZES.word,
      weight,
      openingWeight: isShort ? usual : weight,
    };
  }
}

interface Wording {
  words: Word[];
  /** The distinct ones, and by key the weight of each. */
  keys: number[];
  weights: Uint8Array;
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

function wordsOf(text: string, lexicon: Lexicon): Word[] {
  const words = (text.match(TOKEN) ?? []).map((written) => lexicon.wordOf(written));
  return words.map((word, at) =>
    // Where there are no spaces, two characters in a row stand for a word.
    word.size < SIZES.word && word.size === words[at - 1]?.size
      ? { ...word, key: lexicon.keyOf(words[at - 1].token + word.token), weight: WEIGHTS.word }
      : word,
  );
}

function wordingOf(words: Word[], isCut: boolean, keyCount: number): Wording {
  const wording: Wording = { words, keys: [], weights: new Uint8Array(keyCount), total: 0, isCut };
  words.forEach(({ key, weight, openingWeight }, at) => {
    const known = wording.weights[key];
    if (known === 0) wording.keys.push(key);
    wording.weights[key] = Math.max(known, at === 0 ? openingWeight : weight);
    wording.total += wording.weights[key] - known;
  });
  return wording;
}

/**
 * Whether one is the other with a few words put in or replaced. That is how a negation looks in any language, and a
 * changed name or operator. Undefined if they are the same.
 */
function isSmallEdit({ words: a }: Wording, { words: b }: Wording): boolean | undefined {
  const shorter = Math.min(a.length, b.length);
  let [before, after] = [0, 0];
  while (before < shorter && a[before].token === b[before].token) before++;
  while (before + after < shorter && a.at(-1 - after)!.token === b.at(-1 - after)!.token) after++;
  const [one, other] = [a, b].map((words) => {
    let size = 0;
    for (let at = before; at < words.length - after && size <= SMALL_EDIT; at++) size += words[at].size;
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
  for (const key of one.keys) {
    if (other.weights[key] > 0) continue;
    const weight = one.weights[key];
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
  const lexicon = new Lexicon();
  const wordings = answers
    .map(textOf)
    .map((text) => {
      const compared = ends(text, length);
      return {
        words: wordsOf(ends(compared.normalize('NFKC'), 2 * length), lexicon),
        isCut: compared !== text,
      };
    })
    .map(({ words, isCut }) => wordingOf(words, isCut, lexicon.keys.size));
  return wordings.map((wording, place) =>
    wordings
      .slice(Math.max(0, place - COMPARED_NEIGHBOURS), place)
      .reverse()
      .map((earlier) => likenessOf(wording, earlier)),
  );
}
