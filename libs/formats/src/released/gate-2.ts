// Format 2's gate kept sums where today's keeps the grades themselves. So that an open gate stays open, it is given
// grades that say what its sums said: as many, at its latest accepted probabilities, and no more errors than those predict.

const MOST_ENTRIES = 400;
const EXPECTED_ERRORS_CARRIED = 12;

interface GateV2 {
  selections: number;
  age: number;
  recent: Uint8Array;
  tally: { reviewed: number; wrong: number };
  gradedAbstentions: object;
  evidence: number;
  threshold: number;
  status: string | null;
}

const chanceAt = (level: number): number => 1 / (1 + Math.exp(3 - 0.04 * (level - 1)));

function carriedEvidence({
  selections,
  recent,
  tally,
  evidence,
  threshold,
}: GateV2): Record<string, number[]> {
  const [indices, levels, rights]: number[][] = [[], [], []];
  const accepted = [...recent].filter((level) => level > 0 && chanceAt(level + 1) > threshold);
  if (threshold === 0 || threshold === 1 || accepted.length === 0) return { indices, levels, rights };
  const predicted = accepted.reduce((sum, level) => sum + 1 - chanceAt(level + 0.5), 0) / accepted.length;
  const errorRate = Math.min(predicted, tally.wrong / (tally.reviewed + 1));
  const grades = Math.min(evidence, Math.max(tally.reviewed, EXPECTED_ERRORS_CARRIED / predicted));
  const each = Math.ceil(grades / MOST_ENTRIES);
  const entries = Math.ceil(grades / each);
  for (let entry = 0, owed = 0; entry < entries; entry++) {
    owed += each * errorRate;
    indices.push(Math.floor((entry * selections) / entries));
    levels.push(accepted[entry % accepted.length]);
    rights.push(owed < 1 ? each : 0);
    if (owed >= 1) owed -= 1;
  }
  return { indices, levels, rights };
}

export function reviewsV3({ gate, workloads, ...counts }: { gate: GateV2; workloads: unknown }): object {
  const { selections, age, recent, tally, gradedAbstentions, threshold, status } = gate;
  const evidence = carriedEvidence(gate);
  const shared = {
    ...{ since: 0, selections, recent, evidence, trustedFrom: 0, doubt: null },
    completion: { asked: 0, resolved: 0, first: 0, results: new Uint8Array(0) },
    ...{ undrawn: 0, unsteered: 0, threshold, status },
    grades: evidence.rights.reduce((sum, rights) => sum + Math.max(1, rights), 0),
  };
  return {
    ...counts,
    gate: {
      selections,
      age,
      tally,
      gradedAbstentions,
      mistakes: { right: 0, overturned: 0 },
      unanswered: 0,
      shared,
      workloads,
    },
  };
}
