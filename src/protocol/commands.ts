import type { DomCommands, Snapshot, UploadedFile } from './dom.ts';
import type { DragStage } from './dragging.ts';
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

/** Characters of outline in the reply to an action that has led to another page. */
export const OUTLINE_BUDGET = 1500;

/** What such a reply says of the page. */
export interface Glance {
  title: string;
  outline: Snapshot;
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

export interface DropState {
  /** The page has asked for what is held over it. */
  isWelcome: boolean;
  /** It has looked at the files since they were dropped. */
  isRead: boolean;
}

export interface RuntimeCommands {
  about(): { url: string; title: string };
  /** From here on, what the page starts counts as caused by an action. Commands that act do this themselves. */
  beginAction(): void;
  endAction(): void;
  /** Waits for the requests, short timers and rendering that the action caused. */
  settle(ceilingMs: number): Promise<Settled>;
  /** Right after a fill: true if the page is seen to be at rest within a moment, so that it need not be settled. */
  restsAtOnce(): Promise<boolean>;
  /** For a document that has just arrived. Undefined unless it is so at rest once parsed, and has no symptoms. */
  glanceOnceParsed(): Promise<Glance | undefined>;
  /** Waits for the app's timers that are due within the limit, whoever caused them, and for its requests. */
  linger(limitMs: number): Promise<void>;
  /** Runs an expression, statements or a function, and awaits the result. `budget` is in characters. */
  evaluate(code: string, budget: number): Promise<Evaluated>;
  /** Refs of all visible iframes whose documents the script cannot enter, in the page or in an element. */
  closedFrames(selector?: string): string[];
  /** Takes a box in such a frame to the script's own viewport. */
  boxThrough(ref: string, inner: Box): Box;
  restInDrag(stage: DragStage): Promise<void>;
  /** Follows a drop of files on the element, until `dropState` is told that it is over. */
  watchDrop(ref: string): void;
  dropState(isOver: boolean): DropState;
  /** For a browser that cannot open our paths. Gives whether the page took them. */
  dropFiles(ref: string, files: UploadedFile[]): Promise<boolean>;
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
