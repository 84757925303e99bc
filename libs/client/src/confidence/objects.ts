// The answer and the confidence in a reply's objects. Models write Python's quotes and bare keys too.
import { RIVAL_NAME } from './asides';
import type { Span } from './json-spans';
import { keyRank, memberValue } from './statements';

export interface ObjectClaim {
  span: Span;
  /** Where the answer's value lies, with its quotes. */
  answer: Span | undefined;
  /** Whether it has a confidence field at all, usable or not. */
  statesConfidence: boolean;
  confidence: number | undefined;
  isClosed: boolean;
}

interface Member {
  key: string;
  value: Span;
  /** The object or array that holds it. */
  holder: Holder;
}

interface Holder {
  /** The keys that lead to it. */
  path: string[];
  /** The member whose value is being read. */
  member?: Member;
  key?: string;
  isArray: boolean;
}

const OPENING = /\{\s*(?:"[^"\n]{1,80}"|'[^'\n]{1,80}'|\w{1,80})\s*:/g;
const LEXEME = /\s*("(?:[^"\\]|\\[^])*"|'(?:[^'\\\n]|\\.)*'|[{}[\]:,]|[^\s{}[\]:,]+)/y;
const IN_LIST = '[]';
const MAX_DEPTH = 32;
const ANSWER_KEY = /^(?:final[ _]?)?answer$/i;
/** These describe the answer beside them. Any other nested object is about something else. */
const ABOUT_THE_ANSWER = /answer|meta|assessment|confidence/i;
const RIVAL_KEY = new RegExp(RIVAL_NAME, 'i');

const unquoted = (lexeme: string): string => lexeme.replace(/^["']|["']$/g, '');

function membersFrom(text: string, start: number): { members: Member[]; end: number; isClosed: boolean } {
  const members: Member[] = [];
  const open: Holder[] = [];
  let end = start;
  do {
    LEXEME.lastIndex = end;
    const lexeme = LEXEME.exec(text)?.[1];
    if (lexeme === undefined) break;
    end = LEXEME.lastIndex;
    if (lexeme === '}' || lexeme === ']') open.pop();
    const holder = open.at(-1);
    if (holder && !holder.isArray) {
      if (lexeme === ',') holder.key = holder.member = undefined;
      else if (/^["']/.test(lexeme) && text[end] === ':')
        [holder.key, holder.member] = [unquoted(lexeme), undefined];
      else if (holder.member) holder.member.value = [holder.member.value[0], end];
      else if (holder.key === undefined) holder.key = unquoted(lexeme);
      else if (lexeme !== ':') {
        holder.member = { key: holder.key, value: [end - lexeme.length, end], holder };
        members.push(holder.member);
      }
    }
    if (lexeme === '{' || lexeme === '[')
      open.push({ path: holder ? [...holder.path, holder.key ?? IN_LIST] : [], isArray: lexeme === '[' });
  } while (open.length > 0 && open.length < MAX_DEPTH);
  return { members, end, isClosed: open.length === 0 };
}

/** Those with the lowest rank. */
export function best<Item>(items: readonly Item[], rank: (item: Item) => number): Item[] {
  const lowest = items.reduce((least, item) => Math.min(least, rank(item)), Infinity);
  return items.filter((item) => rank(item) === lowest);
}

function claimOf(text: string, all: readonly Member[], span: Span): Omit<ObjectClaim, 'isClosed'> {
  const depthOf = ({ holder }: Member): number => holder.path.length;
  // A list holds the verdict only if the object has nothing else.
  const isWrapper = all.filter((member) => depthOf(member) === 0).length === 1;
  const isAside = (key: string): boolean => RIVAL_KEY.test(key) || (key === IN_LIST && !isWrapper);
  const members = all.filter(({ holder }) => !holder.path.some(isAside));
  const answers = best(
    members.filter(({ key }) => ANSWER_KEY.test(key)),
    depthOf,
  );
  const answer = answers.findLast(({ key }) => /^final/i.test(key)) ?? answers.at(-1);
  // Answers side by side are a list of guesses.
  const isAmbiguous = answers.some(({ holder }) => holder !== answer?.holder);
  const isOwn = ({ key, holder }: Member): boolean =>
    keyRank(key) >= 0 &&
    (!answer ||
      holder.path.every((step, at) => step === answer.holder.path[at] || ABOUT_THE_ANSWER.test(step)));
  const fields = best(best(members.filter(isOwn), depthOf), ({ key }) => keyRank(key));
  const values = new Set(fields.map(({ key, value }) => memberValue(key, text.slice(...value))));
  return {
    span,
    answer: isAmbiguous ? undefined : answer?.value,
    statesConfidence: fields.length > 0,
    confidence: values.size === 1 && !isAmbiguous ? [...values][0] : undefined,
  };
}

/** One for each outermost object that has an answer or a confidence at any depth. */
export function objectClaims(text: string): ObjectClaim[] {
  const claims: ObjectClaim[] = [];
  OPENING.lastIndex = 0;
  for (let opening = OPENING.exec(text); opening; opening = OPENING.exec(text)) {
    const { members, end, isClosed } = membersFrom(text, opening.index);
    if (members.some(({ key }) => ANSWER_KEY.test(key) || keyRank(key) >= 0))
      claims.push({ ...claimOf(text, members, [opening.index, end]), isClosed });
    OPENING.lastIndex = end;
  }
  return claims;
}
