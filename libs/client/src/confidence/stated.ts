import { claimIn } from './claim';
import { withoutReasoning } from './reasoning';
import { isUnfinished, readResponse, warnOfShape } from './responses';
import { keyRank } from './statements';

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/**
 * The confidence that a reply states for its own answer, from 0 to 1. It takes the text, a provider's response or a
 * framework's result. Undefined if there is none, if it is a range or on an unclear scale, if several contend, or if the reply is unfinished.
 */
export function statedConfidence(reply: string | object | null | undefined): number | undefined {
  if (reply === null || reply === undefined) return undefined;
  if (typeof reply === 'string') return claimIn(reply).confidence;
  if (!isObject(reply)) throw new TypeError("statedConfidence takes the reply's text, or the whole response");
  const isStructuredOutput = Object.keys(reply).some((key) => keyRank(key) >= 0);
  const response = isStructuredOutput ? { text: '', parsed: reply, tokens: [] } : readResponse(reply);
  if (!response) {
    warnOfShape(reply);
    return undefined;
  }
  if (isUnfinished(response)) return undefined;
  const { text = '', parsed } = response;
  return claimIn(isObject(parsed) ? JSON.stringify(parsed) : text).confidence;
}

function valueText(written: string): string | undefined {
  if (/^(?:null|None)$/.test(written)) return undefined;
  if (!written.startsWith('"')) return written.replace(/^'(.*)'$/, '$1');
  try {
    return JSON.parse(written) as string;
  } catch {
    return undefined;
  }
}

export interface StatedAnswer {
  /** As written. Undefined if the reply labels none. */
  answer: string | undefined;
  confidence: number | undefined;
  /** The reply less its reasoning. */
  text: string;
}

/** The answer that a reply's text labels as its own, and the confidence that belongs to it. */
export function statedAnswer(reply: string): StatedAnswer {
  const { answer, confidence } = claimIn(reply);
  const written = answer && reply.slice(...answer.span).trim();
  return {
    answer: written && answer?.inObject ? valueText(written) : written,
    confidence,
    text: withoutReasoning(reply),
  };
}
