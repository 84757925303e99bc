import { createHmac, hash } from 'node:crypto';
import { type Answer, comparableAnswer, type MatchRule } from '#client/equal-answers';
import { NO_VALUE_DIGEST } from '../released/events-2';
import type { Digests } from './ledger-events';

/** In base64url characters: 72 bits, and a digest is only ever compared with those of its own task. */
export const DIGEST_LENGTH = 12;
const KEY_ID_LENGTH = 6;

export interface TaskName {
  tenant: string;
  pool: string;
  taskId: string;
}

/**
 * What stands for an answer under one rule: the id of the digest key, if any, and then the digest. Two of these can be
 * compared only if all that is before their digests is equal.
 */
export function digestUnder(rule: MatchRule, digests: Digests | undefined, keyId = ''): string | null {
  if (!digests) return null;
  const [normalized, exact, value = normalized] = digests;
  // Against a value digest, release 1's digest of "29.00" would mark a right answer wrong. So it is kept apart.
  if (rule === 'value' && value === NO_VALUE_DIGEST) return normalized && `${keyId}:${normalized}`;
  const digest = rule === 'value' ? value : rule === 'exact' ? exact : normalized;
  return digest ? keyId + digest : null;
}

/** 16 bits of the digest of an answer as it was written. Undefined where that is the form in which it is compared. */
export function spellingUnder(rule: MatchRule, digests: Digests | undefined): number | undefined {
  const exact = digests?.[1];
  if (!exact || exact === digestUnder(rule, digests)) return undefined;
  return Buffer.from(exact.slice(0, 4).padEnd(4, 'A'), 'base64url').readUInt16BE();
}

/** Replaces answers by digests. Stored digests depend on every detail of this. */
export class Digester {
  /** Tells digests under different secrets apart. Undefined with no secret. */
  readonly keyId: string | undefined;

  constructor(private readonly secret?: string) {
    this.keyId = secret === undefined ? undefined : this.digest('key id').slice(0, KEY_ID_LENGTH);
  }

  /** The task's name salts the digest, so that equal answers to different tasks cannot be linked. */
  forTask({ tenant, pool, taskId }: TaskName): (answer: Answer | null | undefined) => Digests | undefined {
    const salt = `${tenant}\n${pool}\n${taskId}\n`;
    const known = new Map<Answer, Digests>();
    const digestOf = (text: string | null): string | null =>
      text === null ? null : this.digest(salt + (text.isWellFormed() ? text : `\0${JSON.stringify(text)}`));
    return (answer) => {
      if (answer === undefined || answer === null) return undefined;
      let digests = known.get(answer);
      if (!digests) {
        const normalized = comparableAnswer(answer, 'normalized');
        const exact = comparableAnswer(answer, 'exact');
        const first = digestOf(normalized);
        digests = [first, exact === normalized ? first : digestOf(exact)];
        const value = comparableAnswer(answer, 'value');
        if (value !== normalized) digests.push(value === exact ? digests[1] : digestOf(value));
        known.set(answer, digests);
      }
      return digests;
    };
  }

  private digest(text: string): string {
    const full =
      this.secret === undefined
        ? hash('sha256', text, 'base64url')
        : createHmac('sha256', this.secret).update(text).digest('base64url');
    return full.slice(0, DIGEST_LENGTH);
  }
}
