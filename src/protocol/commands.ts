import type { DomCommands } from './dom.ts';

export interface Evaluated {
  /** JSON where the value allows it, else a readable form; cut inside the page. */
  text: string;
  /** What was left out, when the value was cut: `999,950 more items`. */
  omitted?: string;
  /** Set when the code threw; `text` is then the error. */
  thrown?: boolean;
}

export interface RuntimeCommands {
  about(): { url: string; title: string };
}

/** Every command of the page script, by name. */
export interface PageCommands extends DomCommands, RuntimeCommands {}

export type CommandName = keyof PageCommands;
export type CommandResult<Name extends CommandName> = Awaited<ReturnType<PageCommands[Name]>>;
