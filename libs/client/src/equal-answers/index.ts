export { composed, type Field, fieldAt, fieldsOf, isDocument, pathsAbove, pathsAmong } from './fields';
export { COMPARED_NEIGHBOURS, likenessRows } from './likeness';
export { type Answer, comparableAnswer, MATCH_RULES, type MatchRule, textOf } from './match';
export { sortedJson } from './sorted-json';
