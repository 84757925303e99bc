// Each panel defines, at its foot, the terms that it uses.
export const TERMS = {
  Threshold:
    'The probability that an answer needs. Below it Calibrant abstains, and a person takes the task.',
  Probability: "The chance that an answer is right, given every model's answer to the task.",
  Exploration: 'Asking every model, to notice one that has changed. The budget pays for it.',
  Stated: 'The confidence that a model gives its own answer.',
  Calibrated: 'That confidence, corrected by how often the model has proved right.',
  Automated: 'The share of tasks whose answer is accepted without a person.',
  Wrong: 'The share of those that were wrong, in a random sample that was reviewed.',
  Verdict: 'Met or missed if the whole 95% interval is on one side of the target, and otherwise not shown.',
  Sensitivity: 'Of the answers that the other reviewers found right, the share that it found right too.',
  Specificity: 'Of the answers that they found wrong, the share that it found wrong too.',
  ECE: 'Expected calibration error: the mean gap between confidence and the share right. 0 is perfect.',
  'Noise floor': 'The ECE that chance alone would show on this many outcomes.',
} as const;

export type Term = keyof typeof TERMS;
