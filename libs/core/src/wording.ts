import { type Answer, COMPARED_NEIGHBOURS, likenessRows } from '#client/equal-answers';
import type { Wording } from './methods/method';
import { byModel } from './methods/vote';

interface Sent {
  readonly model: string;
  readonly answer?: Answer | null;
  /** By model, from 0 to 1, where the sender has compared the answers and sends only their digests. */
  readonly likeness?: Readonly<Record<string, number>> | null;
}

const stated = ({ likeness }: Sent, { model }: Sent): number | undefined =>
  likeness && Object.hasOwn(likeness, model) ? Math.round(100 * likeness[model]) : undefined;

/** Compares the answers to one task. The result is parallel to them, and does not depend on their order. */
export function wordingsOf(sent: readonly Sent[], sets = 1): (Wording | undefined)[] {
  const compared = sent.filter(({ answer }) => answer !== undefined && answer !== null).sort(byModel);
  if (compared.length < 2) return sent.map(() => undefined);
  const rows = compared.some(({ likeness }) => likeness)
    ? compared.map((own, place) =>
        compared
          .slice(Math.max(0, place - COMPARED_NEIGHBOURS), place)
          .reverse()
          .map((other) => stated(own, other) ?? stated(other, own) ?? 0),
      )
    : likenessRows(
        compared.map(({ answer }) => answer!),
        sets,
      );
  const wordings = new Map(compared.map((each, place) => [each, [place, ...rows[place]]]));
  return sent.map((each) => wordings.get(each));
}
