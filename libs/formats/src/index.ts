export { backupFrame, type BackupFrame } from './backup';
export { adapted, type Codec, entryCodec, STATE_FORMAT } from './entries/codec';
export { byName, count, doubles, singles, time } from './entries/fields';
export { DIGEST_LENGTH, Digester, digestUnder, spellingUnder } from './events/digests';
export { ABSENT, ABSENT_DIGESTS, fieldKey } from './events/fields';
export { faultUnder, mayDependOnRules, type Sent } from './events/answer-rules';
export {
  type AnswerRules,
  type Origin,
  outcomeEvents,
  predictionEvents,
  type ToEvents,
} from './events/from-requests';
export {
  decodeEvent,
  type Digests,
  encodeEvent,
  type EventOf,
  type Exclusion,
  isErasure,
  LEDGER_FORMAT,
  type LedgerEvent,
  type PoolEvent,
  type TaskEvent,
  type Unreadable,
} from './events/ledger-events';
export { type LedgerIdentity, partitionOf, poolKey, type PoolName } from './events/partitioning';
export { type Asked, questionOf, selectionEvent } from './events/selection';
export { NewerFormatError } from './newer-format';
