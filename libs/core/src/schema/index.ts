export {
  compareDetails,
  type Details,
  detailsOf,
  keepDetails,
  keptDetails,
  sentDetails,
  showDetails,
  shownDetails,
} from './details';
export { method, name, ratio, wholeNumber } from './fields';
export { LIMITS } from './limits';
export { named } from './named';
export {
  ERROR_TARGET_SCOPES,
  GRADER_ROLES,
  isAdvisory,
  type PoolSettings,
  TABLE_NAMES,
  type TableName,
  VALUES as SETTINGS,
  whyTargetCannotHold,
} from './settings';
export {
  changeSettings,
  DEFAULT_SETTINGS,
  settingsChange,
  type SettingsChange,
  settingsView,
  type SettingsView,
  storedSettings,
  storedSettingsChange,
  viewSettings,
} from './settings-forms';
