// Each way of getting a confidence, put to one model through the client library's functions.
import type OpenAI from 'openai';
import {
  answerFreeConfidence,
  type Ask,
  ensemble,
  selfConsistency,
  statedConfidence,
  surrogateConfidence,
  tokenConfidence,
} from '#client';
import { frameUrl } from '../files/frames';
import type { Question, Reading, Way } from '../question';
import { costOf, type Price } from './cost';
import type { Endpoint, Request } from './endpoint';
import { answerIn, finishedText, phrasingsOf, promptOf } from './prompts';
import type { Reply } from './reply-file';

export interface Plan {
  models: readonly string[];
  ways: readonly Way[];
  samples: number;
  surrogateModel: string | undefined;
  concurrency: number;
  /** By model. */
  prices: ReadonlyMap<string, Price>;
}

export interface Estimate {
  answer: string | undefined;
  confidence: number | undefined;
  /** Where the way sampled: the share of its samples that back any given answer. */
  supportFor?: (answer: string) => number;
}

const SAMPLING_TEMPERATURE = 1;

function contentOf(prompt: string, questions: readonly Question[]): Request['content'] {
  const parts = questions.flatMap(({ frames }, index): OpenAI.ChatCompletionContentPart[] => [
    ...(questions.length > 1 && frames.length > 0
      ? [{ type: 'text' as const, text: `Frames of question ${index + 1}:` }]
      : []),
    ...frames.map((frame) => ({ type: 'image_url' as const, image_url: { url: frameUrl(frame) } })),
  ]);
  return parts.length === 0 ? prompt : [...parts, { type: 'text', text: prompt }];
}

/** Makes one request at a time, so that the number of questions in hand bounds the requests in flight. */
export class ConfidenceEstimator {
  private readonly costs = new Map<Question, number>();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly model: string,
    private readonly plan: Plan,
  ) {}

  /** Of the requests about it so far. Undefined if that of any is unknown. */
  costOf(question: Question): number | undefined {
    const cost = this.costs.get(question) ?? NaN;
    return Number.isNaN(cost) ? undefined : Number(cost.toPrecision(12));
  }

  answerFree(set: readonly Question[]): Promise<number | undefined> {
    return answerFreeConfidence(
      this.asker(this.model, set),
      set.map(({ text }) => text),
    );
  }

  /** One estimate for each of the plan's ways. All but the two that sample judge the same reply's answer. */
  async estimate(question: Question, confidenceOfSet: number | undefined): Promise<Estimate[]> {
    const { ways } = this.plan;
    let reply: Reply | undefined;
    if (ways.some((way) => way !== 'consistency' && way !== 'ensemble')) {
      const content = contentOf(promptOf(question), [question]);
      reply = await this.ask([question], {
        model: this.model,
        content,
        logprobs: ways.includes('token'),
      });
    }
    const reading = answerIn(finishedText(reply), question);
    const confidences = {
      stated: () => statedConfidence({ choices: [reply] }),
      token: ({ spelt }: Reading) => tokenConfidence({ choices: [reply] }, { answer: spelt }),
      surrogate: ({ spelt }: Reading) =>
        surrogateConfidence(
          this.asker(this.plan.surrogateModel ?? this.model, [question]),
          question.text,
          spelt,
        ),
      afce: () => confidenceOfSet,
    };
    const estimates: Estimate[] = [];
    for (const way of ways) {
      if (way === 'consistency' || way === 'ensemble') estimates.push(await this.sampled(way, question));
      else
        estimates.push({ answer: reading?.answer, confidence: reading && (await confidences[way](reading)) });
    }
    return estimates;
  }

  private async sampled(way: 'consistency' | 'ensemble', question: Question): Promise<Estimate> {
    const samples: string[] = [];
    const extract = (text: string): string | undefined => {
      const answer = answerIn(text, question)?.answer;
      if (answer !== undefined) samples.push(answer);
      return answer;
    };
    const phrasings = phrasingsOf(question);
    const count = way === 'ensemble' ? phrasings.length : this.plan.samples;
    const ask = this.asker(this.model, [question], way === 'consistency');
    const agreed = await (way === 'ensemble'
      ? ensemble([ask], phrasings, { extract, concurrency: 1 })
      : selfConsistency(ask, phrasings[0], { extract, concurrency: 1, samples: count }));
    if (!agreed) return { answer: undefined, confidence: undefined };
    const answer = agreed.answer as string;
    const supportFor = (given: string): number =>
      samples.filter((sample) => question.agrees?.(sample, given) ?? sample === given).length / count;
    return { answer, confidence: supportFor(answer), supportFor };
  }

  /** Questions that are asked about together share the cost. */
  private async ask(
    questions: readonly Question[],
    request: Omit<Request, 'about'>,
  ): Promise<Reply | undefined> {
    const reply = await this.endpoint.ask({ ...request, about: questions[0].id });
    const share = reply ? costOf(reply, this.plan.prices.get(request.model)) / questions.length : 0;
    for (const question of questions) this.costs.set(question, (this.costs.get(question) ?? 0) + share);
    return reply;
  }

  private asker(model: string, questions: readonly Question[], seeded = false): Ask {
    return async (prompt, { seed }) =>
      finishedText(
        await this.ask(questions, {
          model,
          content: contentOf(prompt, questions),
          sampling: seeded ? { seed, temperature: SAMPLING_TEMPERATURE } : undefined,
        }),
      );
  }
}
