import type { PoolView } from '#api';
import { compareCodePoints, shareWithInterval } from '#core';
import { isAdvisory } from '#core/schema';
import { newGrader } from '../storage/graders';
import type { Pool } from '../storage/pool';

/** With those that the settings list and that have not graded yet, so that a mistyped source shows. */
export function viewGraders({ graders: { sources }, record: { settings } }: Pool): PoolView['graders'] {
  return [...new Set([...sources.keys(), ...settings.graders.keys()])]
    .sort(compareCodePoints)
    .map((source) => {
      const { grades, agreement } = sources.get(source) ?? newGrader({ count: 0, at: 0 });
      const { right, rightAgreed, wrong, wrongAgreed } = agreement;
      return {
        source: source === '' ? null : source,
        role: isAdvisory(settings, source) ? 'advisory' : 'reviewer',
        grades,
        sensitivity: shareWithInterval(Math.min(rightAgreed, right), right),
        specificity: shareWithInterval(Math.min(wrongAgreed, wrong), wrong),
      };
    });
}
