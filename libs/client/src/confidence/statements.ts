// The phrases in which a speaker states a confidence, and the number that each gives.

/** How plainly a number is given as the speaker's confidence, most plainly first. */
export enum Form {
  Overall,
  Labelled,
  Prose,
  Probability,
  Rating,
}

export interface Statement {
  start: number;
  form: Form;
  /** Undefined for a range, or a number that is out of bounds or on an unclear scale. */
  value: number | undefined;
}

const NUMBER = String.raw`(?:0,\d+|\d{1,3},\d+(?= ?%)|(?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d+)?)`;
const PERCENT = String.raw` ?(?:\\?%|per ?cent)`;
const VALUE = String.raw`(?<value>${NUMBER})(?:(?<percent>${PERCENT})| ?(?:/|out of) ?(?<outOf>${NUMBER}))?`;
const HEDGE = String.raw`(?:(?:about|around|approximately|roughly|only|~|≈) ?)?`;
const NOUN = String.raw`(?:confidence|certainty)(?: ?(?:score|level|rating|value|estimate))?`;
const TOPIC = String.raw`(?: in (?:this|that|my|the) (?:answer|guess))?`;
const SCALE = String.raw`(?<scale> ?[(\[][^()\[\]\n]{1,30}[)\]]| ?percent(?:age)?| ?pct| ?%)?`;
const IN_WORDS = String.raw`(?:(?:very )?(?:high|medium|moderate|low)[ ,(-]{1,3})?`;
const FIELD = String.raw`${SCALE}["']? ?(?:[:=>–—]|- )\s{0,4}${IN_WORDS}["'\[{]?${HEDGE}${VALUE}`;
const CLAUSE = String.raw`(?:^|[\n(]|[.,;] )`;
/** Any other word before "confidence" makes it the confidence of something else. */
const OWN = String.raw`(?:a|the|my|our|final|overall|revised|updated|answer|prediction|response|model|self|stated|estimated|(?:level|degree) of)`;

const FORMS = (
  [
    [Form.Labelled, String.raw`\b${NOUN}${TOPIC}${FIELD}`],
    [Form.Labelled, String.raw`(?<=^|\n)[# ]{0,7}${NOUN}${SCALE}\s{1,4}${VALUE}(?= ?(?:\n|$))`],
    [
      Form.Prose,
      String.raw`(?:\bmy (?:overall |final )?|${CLAUSE})${NOUN}${TOPIC} (?:is |at |of |would be |as )?${HEDGE}${VALUE}`,
    ],
    [Form.Prose, String.raw`\bwith (?:a )?confidence(?: score)? (?:of )?${HEDGE}${VALUE}`],
    [
      Form.Prose,
      String.raw`(?:\bi(?: am|['’]m| feel) |${CLAUSE})${HEDGE}(?=${NUMBER}${PERCENT})${VALUE} (?:confident|sure|certain)\b`,
    ],
    [Form.Prose, String.raw`(?:\bwith |\(|, )${HEDGE}${VALUE} (?:confidence|certainty)(?= ?(?:[.)\n]|$))`],
    [Form.Probability, String.raw`(?:^|[\n"']|\. )probability(?: correct)?${FIELD}`],
    // A rating that is the whole reply. Any other bare number could as well be the answer.
    [Form.Rating, String.raw`^(?<value>${NUMBER}) ?(?:/|out of) ?(?<outOf>100?)\.?\s*$`],
  ] as const
).map(([form, source]) => [form, new RegExp(source, 'g')] as const);

const KEYS = [`${NOUN}${TOPIC}`, `(?:${OWN} ?){1,3}${NOUN}`, 'probability(?: correct)?'].map(
  (name) => new RegExp(`^${name}${SCALE}$`),
);
const MEMBER = new RegExp(String.raw`^[a-z ]+?${FIELD}`);

const RANGE_OR_LONGER_NUMBER =
  /^(?: ?(?:[-–~〜]|to|or) ?\.?\d+(?:\.\d+)?(?!\.?\d| [a-z])|[-–]\d|[.,/]\d|[a-z])/;
const CLAUSE_BREAK = /[\n,;|()[\]<>—–]|[.!?-] /;
const OWN_LEAD = new RegExp(
  String.raw`(?:^[^a-z]*(?:[a-z][^a-z]+)?|\b(?:with|and|my|your) )(?:${OWN}[ -])*$|\banswer(?::| is )[^:]*$`,
);
const REPORTED =
  /\b(?:said|says|wrote|writes|reads|claim(?:s|ed)|report(?:s|ed)|state[sd])(?: that|[:,])\s*$|\b(?:said|says|wrote) $/;
/** Brackets after the label that name no scale say whose confidence it is, as in "Confidence (option C)". */
const SUBJECT =
  /^ ?[([](?![^]*(?:\d|%|percent|pct|prob|scale|overall|final|answer|num|decimal|high|med|low))/;
/** The levels of a statistical interval, which are not the speaker's own where the speaker goes on to give one. */
const STATISTICAL_LEVELS = [0.9, 0.95, 0.99];
const OWN_ESTIMATE =
  /\b(?:i|my)\b[^.\n]{0,80}?(?:\d ?(?:%|\/|out of)|per ?cent|\.\d)|(?:%|per ?cent) (?:sure|certain|confident|chance|likely)/g;
const IMPERSONAL = /^(?!.*\b(?:i|my)\b).*confidence/;
const OVERALL = /\b(?:final|overall) $/;
/** How far before and after a phrase its context is read, which keeps the time linear. */
const REACH = 120;
/** Markdown and LaTeX, a run of spaces, or any one character. */
const UNIT =
  /([*`\r$}]|\\(?:boxed|text[a-z]{0,2}|math[a-z]{2})\{|\\[()[\],])|([_ \t\u00a0\u202f\u3000])|[^]/g;
const FULL_WIDTH_OFFSET = 0xfee0;

function plainCharacter(character: string): string {
  if (character === '。') return '. ';
  const isWide = character >= '\uff01' && character <= '\uff5e';
  return (
    isWide ? String.fromCharCode(character.charCodeAt(0) - FULL_WIDTH_OFFSET) : character
  ).toLowerCase();
}

/** In lower case, with no markup and no repeated space, and the position in the text of each of its characters. */
function plainOf(text: string): { plain: string; origins: number[] } {
  const characters: string[] = [];
  const origins: number[] = [];
  for (const { 0: unit, 1: markup, 2: space, index } of text.matchAll(UNIT)) {
    const previous = characters.at(-1) ?? '\n';
    if (markup || (space && previous === ' ') || ((space || unit === '\n') && previous === '\n')) continue;
    for (const character of space ? ' ' : plainCharacter(unit)) {
      characters.push(character);
      origins.push(index);
    }
  }
  return { plain: characters.join(''), origins };
}

/** In the order of the text. Those that are reported, or are of something else, are left out. */
export function statementsIn(text: string): Statement[] {
  const { plain, origins } = plainOf(text);
  const statements: Statement[] = [];
  // "Canberra Confidence: 95%" is an answer and then a label, if it opens the reply and nothing else states one.
  const afterBareAnswer: Statement[] = [];
  const lastEstimate = [...plain.matchAll(OWN_ESTIMATE)].at(-1)?.index ?? -1;
  for (const [form, pattern] of FORMS) {
    for (const match of plain.matchAll(pattern)) {
      const index = match.index + (/^(?:\n|[.,;] )/.exec(match[0])?.[0].length ?? 0);
      const before = plain.slice(Math.max(0, index - REACH), index);
      const lead = before.split(CLAUSE_BREAK).at(-1) ?? '';
      if (REPORTED.test(before) || before.endsWith('</')) continue;
      if (SUBJECT.test(match.groups?.scale ?? '')) continue;
      const isOwn = form !== Form.Labelled || OWN_LEAD.test(lead);
      if (!isOwn && !(lead.length === index && text.startsWith('Co', origins[index]))) continue;
      const value = valueOf(match, plain);
      const mayBeOfInterval =
        IMPERSONAL.test(match[0].trim()) && (match[0].includes('level') || !/(?:^|\n)$/.test(before));
      if (
        mayBeOfInterval &&
        STATISTICAL_LEVELS.includes(value ?? 0) &&
        lastEstimate >= match.index + match[0].length
      )
        continue;
      (isOwn ? statements : afterBareAnswer).push({
        start: origins[index],
        form: form === Form.Labelled && OVERALL.test(lead) ? Form.Overall : form,
        value,
      });
    }
  }
  return (statements.length > 0 ? statements : afterBareAnswer).sort((a, b) => a.start - b.start);
}

/** How well an object's key names the speaker's confidence, 0 being best; -1 if it names something else. */
export function keyRank(key: string): number {
  const name = plainOf(key).plain.trim();
  return KEYS.findIndex((pattern) => pattern.test(name));
}

export function memberValue(key: string, value: string): number | undefined {
  const { plain } = plainOf(`${key}: ${value}`);
  const match = MEMBER.exec(plain);
  return match ? valueOf(match, plain) : undefined;
}

function valueOf({ 0: whole, index, groups }: RegExpExecArray, plain: string): number | undefined {
  const after = plain.slice(index + whole.length, index + whole.length + REACH);
  const { value, percent, outOf, scale } = groups as Partial<Record<string, string>> & { value: string };
  if (RANGE_OR_LONGER_NUMBER.test(after)) return undefined;
  const number = Number(value.replace(',', '.'));
  const declared = scale ?? /^ \(?on a (?:scale (?:of|from) )?[01] ?(?:-|–|to) ?\d+/.exec(after)?.[0];
  let top: number | undefined;
  if (percent) top = 100;
  else if (outOf) top = Number(outOf.replace(',', '.'));
  else if (declared) top = topOf(declared);
  if (top === undefined) {
    const countsSomething = /^ [a-z]/.test(after) || (whole.includes(':\n') && /^[.)] \S/.test(after));
    if (/^\d+$/.test(value) && countsSomething) return undefined;
    // A bare 8 could be out of 10 or of 100, so it stays out of bounds.
    top = number > 10 ? 100 : 1;
  }
  return top > 0 && top < Infinity && number <= top ? Number((number / top).toPrecision(15)) : undefined;
}

function topOf(scale: string): number | undefined {
  if (/%|percent|pct/.test(scale)) return 100;
  const top = /(?:\b[01](?:\.0)? ?(?:-|–|to|and) ?|out of )(\d+)/.exec(scale)?.[1];
  return top === undefined ? undefined : Number(top);
}
