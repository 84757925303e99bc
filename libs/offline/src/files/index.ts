export { ConfidenceColumn, type Scale } from './confidence-column';
export { csvCell, STARTS_FORMULA } from './csv-cell';
export { isMissing } from './missing';
export { NumberColumn } from './number-column';
export { NumberReader } from './number-reader';
export { readTable } from './read-table';
export {
  type DataRecord,
  type FoundRows,
  type Nested,
  Origin,
  type RecordShapes,
  type TableReader,
} from './reader';
export { cellOf, isRecord, isRecordList } from './records';
export { displayName, readText, type SourceOptions, STANDARD_INPUT } from './source';
