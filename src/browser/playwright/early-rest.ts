import { within } from '../../core/waiting.ts';
import type { Glance } from '../../protocol/commands.ts';
import type { Holds } from './holds.ts';
import type { PageScript } from './page-script.ts';
import { ignore } from './session.ts';

interface Rest {
  /** Of the holds. The page's word is good for as long as that stands. */
  progress: number;
  glance?: Glance;
}

/** The browser holds back the question if the page has begun to go elsewhere. */
const ANSWER_WAIT_MS = 100;
const YIELDING = { yieldsAfterMs: 0 };

/** Asks a page whether it is at rest while its action is still under way. One that is need not be settled. */
export class EarlyRest {
  private answer: Promise<Rest | undefined> | undefined;

  constructor(
    private readonly holds: Holds,
    private readonly script: PageScript,
  ) {}

  /** Call it as the fill is sent, so that both go as one message. */
  askBehindFill(): void {
    const progress = this.holds.progress(true);
    this.answer = this.script
      .run('restsAtOnce', [], YIELDING)
      .then((rests) => (rests ? { progress } : undefined), ignore);
  }

  askNewDocument(): void {
    this.answer = this.script
      .run('glanceOnceParsed', [], YIELDING)
      .then((glance) => glance && { glance, progress: this.holds.progress(true) }, ignore);
  }

  forget(): void {
    this.answer = undefined;
  }

  /** Undefined unless the page has said that it rests, and the browser has seen nothing since. */
  async take(): Promise<Rest | undefined> {
    const { answer, holds } = this;
    this.forget();
    const rest = answer && (await within(ANSWER_WAIT_MS, answer));
    return rest?.progress === holds.progress(true) && holds.labels(true).length === 0 ? rest : undefined;
  }
}
