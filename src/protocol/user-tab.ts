/** What an agent and the user's tab that it holds say to each other, through the broker. */
import type { Settled } from './commands.ts';
import type { PointerTarget, Target, UploadedFile } from './dom.ts';
import type { PageEvent } from './events.ts';
import type { CommandReply } from './runtime.ts';

export interface DialogAnswer {
  accept: boolean;
  text?: string;
}

export interface ClickOptions {
  button?: 'left' | 'right' | 'middle';
  double?: boolean;
}

export interface Picture {
  /** PNGs in base64. `fitted` is there only if the original is too large. */
  original: string;
  fitted?: string;
  cut?: string;
  /** How many images, fonts and frames could not be drawn without the network. */
  missing: number;
}

/** What a browser does for a driver, and a user's tab must do for itself. */
export interface TabCommands {
  click(at: PointerTarget, options: ClickOptions): Promise<void>;
  hover(at: PointerTarget): void;
  drag(from: PointerTarget, onto: PointerTarget): Promise<void>;
  type(text: string): Promise<void>;
  press(chord: string): void;
  upload(ref: string, files: UploadedFile[]): Promise<void>;
  /** True if another document or history entry is on its way. */
  go(to: { url: string } | { direction: 'back' | 'forward' | 'reload' }): boolean;
  /** Waits for the document and its chunks, and then as the page script's `settle` does. */
  rest(ceilingMs: number): Promise<Settled>;
  /** From the browser's cache, never from the network. */
  cachedText(url: string): Promise<string | undefined>;
  picture(options: { selector?: string; fullPage?: boolean; maxSide: number }): Promise<Picture>;
  /** Undefined if the person declines, or the time is up. */
  pick(prompt: string, limitMs: number): Promise<Target | undefined>;
  stopPicking(): void;
}

export type AgentToTab =
  /** A command of the page script or of the tab, meant for that document only. */
  | {
      type: 'run';
      id: number;
      documentId: string;
      name: string;
      args: unknown[];
      lastRef: number;
      dialog: DialogAnswer;
    }
  | { type: 'narration'; text: string }
  | { type: 'step'; text: string; failed: boolean };

export type TabToAgent =
  /** Sent when the tab learns of its claim, so once for each document and again after a lost connection. */
  | { type: 'document'; documentId: string; url: string; status?: number }
  | { type: 'leaving'; url?: string }
  | { type: 'events'; events: PageEvent[] }
  | { type: 'reply'; id: number; reply: CommandReply };
