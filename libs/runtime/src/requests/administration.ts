import { type ChangeReply, Refusal } from '#api';
import { changeSettings, DEFAULT_SETTINGS, LIMITS, TABLE_NAMES, whyTargetCannotHold } from '#core/schema';
import { type EventOf, partitionOf, type PoolEvent } from '#formats';
import { lookUpSettings } from '#tasks';
import type { Ledger } from '../ports/ledger';
import type { StateReader } from '../state/state-reader';

/** Every change to a pool is a ledger event, so that a replay honours it. */
export class Administration {
  constructor(
    private readonly ledger: Ledger,
    private readonly reader: StateReader,
  ) {}

  async change(event: PoolEvent, wait = false): Promise<ChangeReply> {
    if (event.type === 'configured') {
      if (Object.keys(event.settings).length === 0)
        throw new Refusal('invalid', 'the body names no setting', { pointer: '' });
      await this.refuseTooManyRows(event);
      await this.refuseUnheldTarget(event);
    }
    const positions = await this.ledger.append([event]);
    return wait ? { accepted: 1, ...(await this.reader.confirm([event], positions)) } : { accepted: 1 };
  }

  /** The fold holds the limit too, where changes race or the store is down, but it can only count what it drops. */
  private async refuseTooManyRows(event: EventOf<'configured'>): Promise<void> {
    if (!TABLE_NAMES.some((table) => event.settings[table])) return;
    const current = await this.reader.lookUp(event, lookUpSettings).catch(() => undefined);
    const table = current && changeSettings(current, event.settings).leftOut.at(0);
    if (!table) return;
    const detail = `${table} would name over ${LIMITS.rowsPerTable} ${table}; set old ones to null`;
    throw new Refusal('invalid', detail, { pointer: `/${table}` });
  }

  /** Where changes race and leave a target with no sample, the pool abstains on everything. */
  private async refuseUnheldTarget(event: EventOf<'configured'>): Promise<void> {
    const { maxErrorRate, workloads, reviewRate, method } = event.settings;
    const setsPoolTarget = typeof maxErrorRate === 'number';
    const setsTarget = setsPoolTarget || Object.values(workloads ?? {}).some((row) => row?.maxErrorRate);
    if (!setsTarget && reviewRate !== null && method !== 'margin') return;
    const findFault = async (): Promise<string | undefined> => {
      const current = await this.reader.lookUp(event, lookUpSettings).catch((error: unknown) => {
        if (setsTarget && reviewRate === undefined) throw error;
      });
      return whyTargetCannotHold(changeSettings(current ?? DEFAULT_SETTINGS, event.settings).settings);
    };
    if ((await findFault()) === undefined) return;
    // The caller may have sent the missing setting a moment ago.
    const partition = partitionOf(event, (await this.ledger.open()).partitions);
    await this.reader.hasApplied(new Map([[partition, (await this.ledger.bounds(partition)).end]]));
    const fault = await findFault();
    const field = setsTarget
      ? setsPoolTarget
        ? 'maxErrorRate'
        : 'workloads'
      : reviewRate === null
        ? 'reviewRate'
        : 'method';
    if (fault !== undefined) throw new Refusal('invalid', fault, { pointer: `/${field}` });
  }
}
