// The rule `value`: one spelling for each number, each JSON document, and each answer less its decoration.

/** Bounds on the passes over an answer, which keep the time linear in its length. */
const MAX_WRAPPINGS = 12;
const MAX_JSON_DEPTH = 64;

const FULL_WIDTH = /[\uff01-\uff5e]/g;
const FULL_WIDTH_OFFSET = 0xfee0;
/** With a leading zero, as in 00123, it is an id. */
const NUMBER =
  /^([+\u2212-]?)([1-9]\d{0,2}(?:,\d{3}){1,100}|[1-9]\d*|0?)(?:\.(\d*))?(?:e([+\u2212-]?\d{1,4}))?$/;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/g;
const OPTION_LABEL = /^(?:\[([a-z])\]|([a-z])\))$/;
const ONLY_MARKS = /^[*_`"“”().。 ]*$/;
const CLOSING_MARKS = new Map([
  ['*', '*'],
  ['_', '_'],
  ['`', '`'],
  ['"', '"'],
  ['“', '”'],
  ['(', ')'],
]);

/** Works on the digits, since a float would merge long integers. */
function canonicalNumber(text: string): string | undefined {
  const match = NUMBER.exec(text);
  if (!match) return undefined;
  const [, sign, grouped, fraction = '', exponent = '0'] = match;
  const whole = grouped.replaceAll(',', '');
  const written = whole + fraction;
  if (written === '') return undefined;
  const start = written.search(/[1-9]/);
  if (start < 0) return '0';
  let end = written.length;
  while (written[end - 1] === '0') end--;
  const digits = written.slice(start, end);
  const point = whole.length - start + Number(exponent.replace('\u2212', '-'));
  return (sign === '' || sign === '+' ? '' : '-') + withPoint(digits, point);
}

/** Everyday numbers keep their everyday spelling. `point` is how many of the digits stand before the point. */
function withPoint(digits: string, point: number): string {
  if (point < -5 || point > 21) return `${digits}e${point - digits.length}`;
  if (point <= 0) return `0.${'0'.repeat(-point)}${digits}`;
  if (point >= digits.length) return digits.padEnd(point, '0');
  return `${digits.slice(0, point)}.${digits.slice(point)}`;
}

function isJsonDocument(text: string): boolean {
  if (!/^[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function canonicalScalar(token: string): string {
  if (!token.startsWith('"')) return canonicalNumber(token) ?? token;
  // An escape may hide a capital or a combining accent.
  return JSON.stringify((JSON.parse(token) as string).normalize('NFC').toLowerCase());
}

function canonicalObject(keysAndValues: readonly string[]): string {
  const members: string[] = [];
  for (let i = 0; i < keysAndValues.length; i += 2)
    members.push(`${keysAndValues[i]}:${keysAndValues[i + 1]}`);
  return `{${members.sort().join(',')}}`;
}

/** From the tokens, because parsing would round numbers, and drop one of two keys that differed only in case. */
function canonicalJson(text: string): string | undefined {
  if (!isJsonDocument(text)) return undefined;
  const enclosing: string[][] = [];
  let items: string[] = [];
  for (const [token] of text.matchAll(JSON_TOKEN)) {
    if (token === '[' || token === '{') {
      if (enclosing.push(items) > MAX_JSON_DEPTH) return undefined;
      items = [];
    } else if (token === ']' || token === '}') {
      const closed = token === ']' ? `[${items.join(',')}]` : canonicalObject(items);
      items = enclosing.pop() ?? [];
      items.push(closed);
    } else {
      items.push(canonicalScalar(token));
    }
  }
  return items[0];
}

/** What is inside one closing full stop, code fence, pair of marks or option label; undefined if there is none. */
function inside(text: string): string | undefined {
  // An ellipsis says something: 0.333... is not 0.333.
  if (text.endsWith('。') || (text.endsWith('.') && !text.endsWith('..'))) return text.slice(0, -1);
  if (text.startsWith('```json') && text.endsWith('```')) return text.slice('```json'.length, -'```'.length);
  const label = OPTION_LABEL.exec(text);
  if (label) return label[1] ?? label[2];
  if (CLOSING_MARKS.get(text[0]) !== text.at(-1)) return undefined;
  const inner = text.slice(1, -1);
  // The brackets of (x,y), of (a)(b) and of an accountant's (100) are part of the answer.
  return text.startsWith('(') && /[(),\d０-９]/.test(inner) ? undefined : inner;
}

function unwrapped(text: string): string {
  let core = text;
  for (let layer = 0; layer < MAX_WRAPPINGS; layer++) {
    const inner = inside(core)?.trim();
    if (inner === undefined || ONLY_MARKS.test(inner)) break;
    core = inner;
  }
  return core;
}

function halfWidth(text: string): string {
  return text.replace(FULL_WIDTH, (wide) => String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_OFFSET));
}

/** Takes the text that the rule `normalized` gives, so that answers equal under that rule stay equal. */
export function canonicalValue(normalized: string): string {
  const outer = unwrapped(normalized);
  // JSON comes first: a full-width quote within one of its strings must not close the string.
  const json = canonicalJson(outer);
  if (json !== undefined) return json;
  const narrow = halfWidth(outer);
  const core = narrow === outer ? outer : unwrapped(narrow);
  return canonicalNumber(core) ?? core;
}
