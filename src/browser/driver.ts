import type { TextHolder } from '../errors/source-maps/loaded-texts.ts';
import type { CommandName, CommandResult, Evaluated, Glance, PageCommands, Settled } from '../protocol/commands.ts';
import type { Target } from '../protocol/dom.ts';
import type { PageEvent } from '../protocol/events.ts';
import type { ClickOptions, DialogAnswer } from '../protocol/user-tab.ts';
import type { Script } from '../errors/catching/code.ts';
import type { Sources } from '../errors/catching/watch-points.ts';
import type { Watch } from '../project/abilities/probe.ts';

/** Where a page believes it is, and what it may do. */
export interface Surroundings {
  /** Those that are granted, in place of the earlier ones. */
  permissions?: string[];
  geolocation?: { latitude: number; longitude: number };
  locale?: string;
  timezone?: string;
  offline?: boolean;
}

/** As the Permissions API names it. */
export const permissionNamed = (name: string): string => (name === 'clipboard' ? 'clipboard-read' : name);

export interface Emulation extends Surroundings {
  /** A name from Playwright's device list, in any case, or `mobile`, `tablet` or `desktop`. */
  device?: string;
  width?: number;
  height?: number;
  colorScheme?: 'light' | 'dark';
  /** A screen that the page has had before, in place of `device`. */
  screen?: Screen;
}

/** The device that a page believes it is on, in the terms of Playwright's context options. */
export interface Screen {
  viewport: { width: number; height: number };
  deviceScaleFactor: number;
  isMobile: boolean;
  hasTouch: boolean;
  /** Empty for the browser's own. */
  userAgent: string;
  colorScheme: 'light' | 'dark';
}

export interface Screenshot {
  original: Buffer;
  fitted: Buffer;
  /** Set when the page or element was too large to capture whole: `the top 16000 of 250000 px`. */
  cut?: string;
  /** Set when the picture may differ from the screen. */
  caveat?: string;
}

/** Among what is pending, while `busy` is set. */
export const BUSY_SCRIPT = 'a script';

/** A script that has held the page's thread for seconds. */
export interface BusyScript {
  since: number;
  stack?: string;
}

/** Of `Debugger.scriptParsed`. */
export interface ParsedScript extends Script {
  executionContextId: number;
  hash: string;
  isModule?: boolean;
  /** May be just `data:` for one that is inline. */
  sourceMapURL?: string;
}

export interface WatchOrder {
  watches: Watch[];
  sourcesOf(script: ParsedScript, text: string): Promise<Sources>;
}

export type { ClickOptions, DialogAnswer, Settled };

/**
 * One page that can be driven. Actions return as soon as they are delivered; `settle` waits for what they cause.
 * A failure the caller can act on is a ToolError. No method hangs: each has a deadline.
 */
export interface PageDriver extends TextHolder {
  /** True once the page or its browser is gone. The owner then opens a new one. */
  readonly closed: boolean;
  /** How a page of our own browser went: with its process, or as a window does that closes. */
  readonly ending?: 'crashed' | 'closed';
  /** While this is set, a method that needs the page waits for the script, and in the end stops it. */
  readonly busy?: BusyScript;
  /** A script of this document was stopped, so the page may not be what the app meant to draw. */
  readonly wasStopped?: boolean;
  /** Absent for a page whose screen is not ours to set. */
  readonly screen?: Screen;
  readonly surroundings?: Surroundings;
  /** While this is aborted, whatever waits on the page or its server fails at once, with the signal's reason. */
  heed(signal: AbortSignal | undefined): void;
  url(): string;
  onEvent(listener: (event: PageEvent) => void): void;
  /** Hands over each window that this page opens. With no listener, a popup is reported and closed. */
  onPopup(listener: (page: PageDriver) => void): void;

  /** Runs a command of the page script. */
  call<Name extends CommandName>(name: Name, ...args: Parameters<PageCommands[Name]>): Promise<CommandResult<Name>>;
  /** Runs an expression, statements or a function in the page, whatever its CSP, and awaits the result. */
  evaluate(code: string, budget: number): Promise<Evaluated>;

  navigate(url: string, timeoutMs: number): Promise<{ status?: number }>;
  travel(direction: 'back' | 'forward' | 'reload' | 'hard-reload'): Promise<{ status?: number }>;
  emulate(emulation: Emulation): Promise<void>;
  /** How dialogs are answered from now on. They are dismissed until this is called. */
  answerDialogs(answer: DialogAnswer): void;

  click(selector: string, options: ClickOptions): Promise<Target>;
  hover(selector: string): Promise<Target>;
  drag(selector: string, onto: string): Promise<[Target, Target]>;
  /** Types key by key, into the element or else wherever the focus is. */
  type(selector: string | undefined, text: string): Promise<Target | undefined>;
  /** A key or chord as Playwright spells it: `Enter`, `Control+a`. */
  press(selector: string | undefined, key: string): Promise<Target | undefined>;
  /** `files` are absolute paths. The selector names a file input, a control that opens a file chooser, or a drop area. */
  upload(selector: string, files: string[]): Promise<Target>;

  /** The project has been edited or mocked, so what loaded uneventfully before may not any more. */
  codeChanged?(): void;

  /** Absent for a page without a debugger. Holds in later documents too. */
  watchLines?(order: WatchOrder): Promise<void>;

  /** Playwright's code for finding the element again, such as `getByRole('button', { name: 'Save' })`. */
  locatorOf?(ref: string): Promise<string | undefined>;

  /** Waits for what the last action set off, at most `ceilingMs`. Every event up to then has reached the listeners. */
  settle(ceilingMs: number): Promise<Settled>;
  /** Set by `settle` if the page was read as it came to rest, and had no symptoms. */
  readonly glance?: Glance;
  /** A PNG as captured, and a copy scaled to at most `maxSide` pixels a side (the same buffer if it fits). */
  screenshot(options: { selector?: string; fullPage?: boolean; maxSide: number }): Promise<Screenshot>;
  close(): Promise<void>;
}
