// The owner's questions: how much is automated, how often is that wrong, what does it cost, and does anything need me?
import type { JSX } from 'preact';
import type { PoolView } from '#api';
import { amount, counted, percent, percentOrNone, setting, whole } from '../format';

/** What `abstentionRate` spans. */
const LATEST_SELECTIONS = 500;

interface Tile {
  label: string;
  value: string | null;
  /** What the value is held to. */
  limit?: string;
  detail: string;
  tone?: 'good' | 'warning';
}

function automated({ gate, abstentionRate, settings, counts }: PoolView): Tile[] {
  const latest = abstentionRate === null ? null : 1 - abstentionRate;
  if (!gate && settings.minProbability === 0 && !abstentionRate) return [];
  // The gate's share spans the same tasks as its error rate, which may be many more than the latest.
  const share = gate?.acceptedShare ?? latest;
  const differs =
    counts.selections > LATEST_SELECTIONS &&
    share !== null &&
    latest !== null &&
    percent(share) !== percent(latest);
  return [
    {
      label: 'Automated',
      value: percentOrNone(share),
      limit: differs ? `latest ${LATEST_SELECTIONS}: ${percent(latest)}` : undefined,
      detail: share === null ? 'No selection yet.' : 'Accepted without a person. The rest are handed over.',
    },
  ];
}

function wrong({ gate, settings: { maxErrorRate, method }, scoreboard }: PoolView): Tile {
  if (!gate) {
    return {
      label: 'Selected answer right',
      value: percentOrNone(scoreboard?.accuracy[method], 1),
      detail: scoreboard
        ? `On the latest ${counted(scoreboard.tasks, 'graded task')}. Majority vote: ${percent(scoreboard.accuracy.majority, 1)}.`
        : 'Not known yet.',
    };
  }
  const { errorRate } = gate;
  return {
    label: 'Wrong among them',
    value: percentOrNone(errorRate?.estimate, 1),
    limit: maxErrorRate === null ? undefined : `target ${setting(maxErrorRate)}`,
    detail: errorRate
      ? `Likely ${percent(errorRate.low, 1)} to ${percent(errorRate.high, 1)}, from ${counted(errorRate.reviews, 'review')}.`
      : 'No accepted answer has been reviewed yet.',
    tone: errorRate && maxErrorRate !== null && errorRate.low > maxErrorRate ? 'warning' : undefined,
  };
}

function cost({ cascade }: PoolView): Tile[] {
  if (!cascade) return [];
  const { meanSpend, budget, models } = cascade;
  const askingAll = models.reduce((sum, model) => sum + model.cost, 0);
  return [
    {
      label: 'Cost of a task',
      value: meanSpend === null ? null : amount(meanSpend),
      limit: budget === null ? undefined : `budget ${amount(budget)}`,
      detail:
        meanSpend === null ? 'No selection yet.' : `Asking every model would cost ${amount(askingAll)}.`,
    },
  ];
}

/** States that are worth knowing, and are no warning. */
function notesOf({ degraded, settings, counts, gate }: PoolView): string[] {
  return [
    degraded && 'The calibrator is behind, so these figures may be partial.',
    gate?.status === 'gathering-evidence' && gate.reason,
    settings.frozen && 'This pool is frozen: outcomes are joined and scored, but nothing is learnt.',
    counts.gradedTasks === 0 &&
      !gate?.status &&
      'No outcome yet. The pool learns once you say which answers were right, with POST /v1/outcomes.',
  ].filter((note) => typeof note === 'string');
}

export function Lead({ view }: { view: PoolView }): JSX.Element {
  const concerns = [
    ...(view.setAside ? ['It is set aside, and has stopped learning. Rebuild the state.'] : []),
    ...view.warnings,
  ];
  const { gate, settings } = view;
  const waiting = gate?.pendingReviews ? ` ${whole(gate.pendingReviews)} to review.` : '';
  const tiles: Tile[] = [
    ...automated(view),
    wrong(view),
    ...cost(view),
    {
      label: 'Needs you',
      ...(concerns.length === 0
        ? { value: 'Nothing', tone: 'good', detail: `No alarm or warning stands.${waiting}` }
        : { value: counted(concerns.length, 'thing'), tone: 'warning', detail: `See below.${waiting}` }),
    },
  ];
  return (
    <section class="lead" aria-label="At a glance">
      <dl class="tiles">
        {tiles.map(({ label, value, limit, detail, tone }) => (
          <div class="card" key={label}>
            <dt>{label}</dt>
            <dd class="value">
              <strong class={tone}>{value ?? '–'}</strong> {limit && <small>{limit}</small>}
            </dd>
            <dd>{detail}</dd>
          </div>
        ))}
      </dl>
      {concerns.length > 0 && (
        <ul class="notice" aria-label="Needs you">
          {concerns.map((concern) => (
            <li key={concern}>{concern}</li>
          ))}
        </ul>
      )}
      {notesOf(view).map((note) => (
        <p class="note" key={note}>
          {note}
        </p>
      ))}
      {settings.maxErrorRate === null && settings.budget === null && (
        <p class="note">
          This pool has no error target and no budget. Set <code>maxErrorRate</code> and{' '}
          <code>reviewRate</code> to hand doubtful tasks to a person, or <code>budget</code> to ask fewer
          models.
        </p>
      )}
    </section>
  );
}
