// Places a response's tokens in its content. They often cover the reasoning too, with or without markers.
import { blankReasoning } from './reasoning';
import { at, list, type ModelResponse } from './responses';

/** A chosen token, placed in the reply's text. */
export interface Token {
  start: number;
  end: number;
  /** Undefined if the provider gave none. */
  logprob: number | undefined;
}

export interface Reply {
  /** The content, with any reasoning blanked. */
  text: string;
  tokens: Token[];
}

/** The fewest tokens that spell whole characters. */
interface Piece {
  text: string;
  logprobs: Token['logprob'][];
}

const UNAVAILABLE = -9999;
/** Servers that compute in low precision report a certain token slightly above zero. */
const ROUNDING = 1e-3;
/** The most tokens that a stop string is taken to have. */
const STOP_TOKENS = 6;
const END_MARKER = /^(?:<\/s>|[<[](?:eo[st]|end_?of)\w*[>\]]|<\w+\|>)$/i;
const MARKER_OR_NO_WORD = /^\s*[<[◁]\S*[>[\]▷]\s*$|^[^\p{L}\p{N}]*$/u;
const ESCAPED_BYTES = /^(?:bytes:)?( ?(?:\\x[\da-f]{2})+)$/;
/** Servers trim the content, and some spell a space or a line end as their tokenizer does. */
const SPACE = /[ \t\r\n▁ĠĊ]/g;

const squeezed = (text: string): string => text.replace(SPACE, '');

function logprobOf(entry: unknown): number | undefined {
  const logprob = at(entry, 'logprob') ?? at(entry, 'logProbability') ?? at(entry, 'log_probability');
  const isUsable = typeof logprob === 'number' && logprob > UNAVAILABLE && logprob < ROUNDING;
  return isUsable ? Math.min(logprob, 0) : undefined;
}

function bytesOf(entry: unknown, spelling: string): number[] {
  const listed = list(at(entry, 'bytes')) as number[];
  // Some servers list code points there.
  const given = listed.every((byte) => byte >= 0 && byte < 256) ? listed : [];
  const escaped = ESCAPED_BYTES.exec(spelling)?.[1];
  if (given.length > 0 || !escaped) return given;
  return [...Buffer.from(escaped.replace(' ', '20').replaceAll('\\x', ''), 'hex')];
}

/** Bytes are preferred to the spelling, since a token may hold part of a character. */
function piecesOf(entries: readonly unknown[]): Piece[] {
  const pieces: Piece[] = [];
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  let unspelt: Piece['logprobs'] = [];
  for (const entry of entries) {
    const spelling = at(entry, 'token') ?? at(entry, 'decoded_token');
    if (typeof spelling !== 'string') return [];
    const bytes = bytesOf(entry, spelling);
    const text = bytes.length > 0 ? decoder.decode(Uint8Array.from(bytes), { stream: true }) : spelling;
    const previous = pieces.at(-1);
    if (previous && bytes[0] >= 0x80 && bytes[0] < 0xc0) {
      previous.text += text;
      previous.logprobs.push(logprobOf(entry));
    } else if (text === '' && bytes.length === 0) {
      unspelt.push(logprobOf(entry));
    } else {
      // vLLM spells a split character on its last token. Before ASCII, an empty token is a hidden marker.
      const isSplit = /^ ?[^\0-\x7f]/.test(text);
      pieces.push({ text, logprobs: [...(isSplit ? unspelt : []), logprobOf(entry)] });
      unspelt = [];
    }
  }
  return pieces;
}

/** The pieces that spell the content. Reasoning comes first, so they are the last but for end markers. */
function spelling(content: string, pieces: readonly Piece[], reasoning: string): Piece[] {
  const texts = pieces.map(({ text }) => squeezed(text));
  const whole = texts.join('');
  const reasoningAt = reasoning === '' ? -1 : whole.indexOf(reasoning);
  let [last, end] = [pieces.length, whole.length];
  while (last > 0 && !whole.endsWith(content, end)) {
    if (!MARKER_OR_NO_WORD.test(pieces[--last].text)) return [];
    end -= texts[last].length;
  }
  let [first, start] = [last, end];
  while (first > 0 && start > end - content.length) start -= texts[--first].length;
  if (start !== end - content.length) return [];
  if (start > 0) {
    // The tokens may be the reasoning's alone, and its last word may happen to be the reply.
    const runsOn = pieces[first].text.startsWith(' ') && /[\p{L}\p{N},:]$/u.test(pieces[first - 1].text);
    if (reasoningAt < 0 ? runsOn : start < reasoningAt + reasoning.length) return [];
  }
  return pieces.slice(first, last);
}

/** Some servers cut a stop string from the content, and leave it in the tokens. */
function beforeStop(content: string, pieces: readonly Piece[]): Piece[] {
  let spelt = '';
  const count = pieces.findIndex(({ text }) => (spelt += squeezed(text)).length >= content.length) + 1;
  const isWhole = spelt.startsWith(content) && !/^[\p{L}\p{N}]/u.test(spelt.slice(content.length));
  return isWhole && pieces.length - count <= STOP_TOKENS ? pieces.slice(0, count) : [];
}

/** It has no tokens if they do not spell the content. A response that leaves its content out is taken at its tokens' word. */
export function alignedReply({ text: given, tokens: entries, reasoning }: ModelResponse): Reply {
  const pieces = piecesOf(entries);
  const content = given ?? pieces.map(({ text }) => text).join('');
  const text = blankReasoning(content);
  const positions: number[] = [];
  for (let index = text.length - text.trimStart().length; index < content.length; index++) {
    if (squeezed(content[index]) !== '') positions.push(index);
  }
  if (positions.length === 0) return { text, tokens: [] };
  const thought = typeof reasoning === 'string' ? squeezed(reasoning) : '';
  let next = 0;
  const wanted = squeezed(content.slice(positions[0]));
  const last = spelling(wanted, pieces, thought);
  const tokens = (last.length > 0 || thought !== '' ? last : beforeStop(wanted, pieces)).flatMap((piece) => {
    const length = Math.min(squeezed(piece.text).length, positions.length - next);
    const start = length > 0 ? positions[next] : positions[next - 1] + 1;
    const end = length > 0 ? positions[next + length - 1] + 1 : (positions[next] ?? start);
    next += length;
    return END_MARKER.test(piece.text) ? [] : piece.logprobs.map((logprob) => ({ start, end, logprob }));
  });
  return { text, tokens };
}
