import type { DomCommands } from './dom.ts';
import type { LongTask, Symptoms } from './symptoms.ts';

export interface Evaluated {
  /** JSON where the value allows it, else a readable form; cut inside the page. */
  text: string;
  /** What was left out, when the value was cut: `999,950 more items`. */
  omitted?: string;
  /** Set when the code threw; `text` is then the error. */
  thrown?: boolean;
}

export interface Settled {
  /** What was still going on when the ceiling was reached: `GET /api/report`. Empty when the page came to rest. */
  pending: string[];
}

/** In CSS pixels, from the top left of the viewport. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A call into code that the page gets only when it is needed. */
export interface ModuleCall {
  module: string;
  method: string;
  args: unknown[];
  /** An expression that adds the module to `__webdev.modules`. Sent once the page has said that it lacks it. */
  code?: string;
  /** It may keep the page busy for many seconds. */
  heavy?: boolean;
}

export interface RuntimeCommands {
  about(): { url: string; title: string };
  /** From here on, what the page starts counts as caused by an action. Commands that act do this themselves. */
  beginAction(): void;
  endAction(): void;
  /** Waits for the requests, short timers and rendering that the action caused. */
  settle(ceilingMs: number): Promise<Settled>;
  /** Waits for the app's timers that are due within the limit, whoever caused them, and for its requests. */
  linger(limitMs: number): Promise<void>;
  /** Runs an expression, statements or a function, and awaits the result. `budget` is in characters. */
  evaluate(code: string, budget: number): Promise<Evaluated>;
  /** Refs of all visible iframes whose documents the script cannot enter. */
  closedFrames(): string[];
  /** Waits for web fonts. With a selector, scrolls that element into view and gives its box. */
  prepareScreenshot(selector: string | undefined): Promise<Box | undefined>;
  /** Runs in the frame that holds `ref`. Undefined if that document does not have the module yet. */
  callModule(ref: string | undefined, call: ModuleCall): Promise<{ value: unknown } | undefined>;
  /** What has shown since the last call. With `again`, also the odd values that an earlier call gave. */
  takeSymptoms(again: boolean): Symptoms;
  takeLongTasks(): LongTask[];
}

/** Every command of the page script, by name. */
export interface PageCommands extends DomCommands, RuntimeCommands {}

export type CommandName = keyof PageCommands;
export type CommandResult<Name extends CommandName> = Awaited<ReturnType<PageCommands[Name]>>;

/** The commands that can set the page to work. */
export const ACTIONS = new Set<CommandName>(['beginAction', 'aim', 'focus', 'fill', 'submit', 'scroll', 'evaluate']);
