// What a reply finally claims: an answer, and the confidence that belongs to that answer and no other.
import { blankBlocks, fenceSpans, quotationSpans, rivalSpans } from './asides';
import type { Span } from './json-spans';
import { best, objectClaims } from './objects';
import { blanked, blankReasoning } from './reasoning';
import { Form, type Statement, statementsIn } from './statements';

export interface Claim {
  /** Where the answer lies in the reply, if it is labelled as one. From an object, it is the value as written. */
  answer: { span: Span; inObject: boolean } | undefined;
  confidence: number | undefined;
  /** It ends within an object or a tag that holds its answer or its confidence. */
  isUnclosed: boolean;
}

/** How deep in the reply's structure something stands, outermost first. */
enum Level {
  Top,
  /** In an indented line or fenced code, or in the midst of another field or a sentence. */
  Nested,
}

interface Mention {
  span: Span;
  inObject: boolean;
  level: Level;
}

interface Placed extends Statement {
  level: Level;
  /** The answer that it is about, if the reply labels any. */
  owner?: Mention;
}

const LABELLED_ANSWER =
  /(?:^[ \t#>*-]{0,40}|[.!,] \**)(?:final |my |correct |revised )?answer\**\s?[:：]\**\s*(\S[^\r\n]*)|<answer>([^<]+)<\/answer>/dgim;
const ANSWER_IN_PROSE =
  /(?:^|[.,] )(?:the|my) (?:correct |final )?(?:answer|option|choice) is:?\s*(\S[^\r\n]*)/dgim;
const BEFORE_CONFIDENCE = /(?:[\s,;|(–—]| -){1,5}\**$/;
/** A line that starts with a label of its own, such as "Reasoning:", or is indented. */
const NESTED_LINE = /^(?:[ \t]{2}|\t|[ #*-]*(?![a-z ]*(?:answer|guess|confidence))[a-z][a-z\d ]{0,30}\**:)/i;
const REVISION =
  /\b(?:final (?:answer|confidence|guess|response)|actually|wait|on reflection|second thoughts?|reconsider|revis(?:e|ing)|correction|updated|re-?check|double-check|mistake)/i;
const NOT_A_SENTENCE = /```\w*|<\w+>|(?:final )?answer\**(?::[^.]*|\W*)$/gi;
const UNCLOSED_TAG = /<(?:answer|confidence)>[^<]*$/i;
const LINE_REACH = 2000;

function lineBefore(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - LINE_REACH), index);
  return before.slice(before.lastIndexOf('\n') + 1);
}

/** An answer ends with its line, or where a confidence starts. */
function answerSpans(prose: string, pattern: RegExp, statements: readonly Statement[]): Span[] {
  let next = 0;
  return [...prose.matchAll(pattern)].map(({ indices }) => {
    const [start, end] = indices?.[1] ?? indices?.[2] ?? [0, 0];
    while (statements[next]?.start < start) next++;
    const cut = statements[next]?.start;
    const length = cut < end ? prose.slice(start, cut).replace(BEFORE_CONFIDENCE, '').length : end - start;
    return [start, start + length];
  });
}

/** A confidence is about the answer before it, or the one after it in a reply that puts confidences first. */
function assignOwners(statements: readonly Placed[], mentions: readonly Mention[]): void {
  const startOf = (item: Placed | Mention): number => ('span' in item ? item.span[0] : item.start);
  const items = [...mentions, ...statements].sort((a, b) => startOf(a) - startOf(b));
  if (items.length > 0 && 'form' in items[0] && 'span' in items[items.length - 1]) items.reverse();
  let latest: Mention | undefined;
  let latestAtTop: Mention | undefined;
  for (const item of items) {
    if ('form' in item) item.owner ??= item.level === Level.Top ? latestAtTop : latest;
    else [latest, latestAtTop] = [item, item.level === Level.Top ? item : latestAtTop];
  }
}

/** "B" and "(b) Rome" are one answer, restated. */
function isRestated(a: string, b: string): boolean {
  const [first, second] = [a, b].map(
    (text) =>
      ` ${text
        .toLowerCase()
        .split(/[\s*"'`()[\].,:;]+/)
        .join(' ')
        .trim()} `,
  );
  return first.startsWith(second) || second.startsWith(first);
}

/** The outermost and plainest statement about the answer. Of several that differ, only a declared revision counts. */
function confidenceIn(
  text: string,
  statements: readonly Placed[],
  answer: Mention | undefined,
): number | undefined {
  const isOwn = ({ owner }: Placed): boolean =>
    !owner || !answer || isRestated(text.slice(...owner.span), text.slice(...answer.span));
  const own = statements.filter(isOwn);
  const peers = best(
    best(own, ({ level }) => level),
    ({ form }) => form,
  );
  const chosen = peers.at(-1);
  if (!chosen) return undefined;
  const revises = (from: Placed, to: Placed): boolean => REVISION.test(text.slice(from.start, to.start));
  const differs = ({ value }: Placed): boolean => value !== chosen.value;
  const rivals = statements.filter((each) => !isOwn(each) && each.level <= chosen.level);
  const contested = [peers.findLast(differs), rivals.at(-1)].some(
    (other) => other && !revises(other, chosen),
  );
  const later = own.findLast((each) => each.level === chosen.level && differs(each));
  const isSuperseded =
    later &&
    ((later.form === Form.Prose && later.start > chosen.start) ||
      revises(chosen, later) ||
      (later.owner && !chosen.owner));
  return contested || isSuperseded ? undefined : chosen.value;
}

export function claimIn(reply: string): Claim {
  const text = blankBlocks(blankReasoning(reply));
  const allObjects = objectClaims(text);
  const outside = blanked(
    text,
    allObjects.map(({ span }) => span),
  );
  const asides = [...quotationSpans(outside), ...rivalSpans(outside)].sort(([a], [b]) => a - b);
  const prose = blanked(outside, asides);

  const unfenced = blanked(prose, fenceSpans(prose));
  const levelAt = (index: number): Level =>
    unfenced[index] !== prose[index] || NESTED_LINE.test(lineBefore(prose, index)) ? Level.Nested : Level.Top;

  const statements: Placed[] = statementsIn(prose).map((each) => ({ ...each, level: levelAt(each.start) }));
  // Where an object followed the label, the next line is not the answer.
  const followsItsLabel = ([start]: Span): boolean =>
    !/\}\s*$/.test(text.slice(Math.max(0, start - 20), start));
  const [mentions, inProse] = [LABELLED_ANSWER, ANSWER_IN_PROSE].map((pattern) =>
    answerSpans(prose, pattern, statements)
      .filter(followsItsLabel)
      .map((span): Mention => ({ span, inObject: false, level: levelAt(span[0]) })),
  );
  const hasAnswer = mentions.length > 0;
  for (const { span, answer, statesConfidence, confidence } of allObjects) {
    const lead = lineBefore(outside, span[0]).replace(NOT_A_SENTENCE, '');
    const level = /[a-z]/i.test(lead) ? Level.Nested : Level.Top;
    // In a sentence beside a labelled answer, an object is something quoted.
    if (level === Level.Nested && hasAnswer) continue;
    const owner = answer && { span: answer, inObject: true, level };
    if (owner) mentions.push(owner);
    if (statesConfidence)
      statements.push({ start: span[0], form: Form.Labelled, value: confidence, level, owner });
  }
  statements.sort((a, b) => a.start - b.start);
  mentions.sort((a, b) => a.span[0] - b.span[0]);
  assignOwners(statements, mentions);

  const answer = best(mentions, ({ level }) => level).at(-1) ?? inProse.at(-1);
  // Within another field, and before any answer, a confidence is part of the reasoning.
  const isDraft = ({ level, start }: Placed): boolean =>
    mentions.length > 0 && level > mentions[0].level && start < mentions[0].span[0];
  const isUnclosed = allObjects.some(({ isClosed }) => !isClosed) || UNCLOSED_TAG.test(text);
  const final = statements.filter((each) => !isDraft(each));
  return { answer, confidence: isUnclosed ? undefined : confidenceIn(text, final, answer), isUnclosed };
}
