import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import type { TextKind } from '../core/secrets/patterns.ts';

export interface Resource {
  name: string;
  /** May hold one `{variable}`, whose value the methods get as `id`. */
  uri: string;
  description: string;
  mimeType: string;
  /** The tool that shows the same thing: denying it removes the resource too. */
  tool: string;
  shows?: TextKind;
  read(app: App, id: string, call: Call): string | Promise<string>;
  /** For a template: the ids that exist now. */
  list?(app: App): string[];
  /** Calls `changed` whenever there is news; gives a function that stops it. */
  watch?(app: App, changed: (id: string) => void): () => void;
}

export interface Prompt {
  name: string;
  description: string;
  arguments: { name: string; description: string; required?: boolean }[];
  text(args: Record<string, string | undefined>): string;
}

/** For every prompt, since each names tools that the client is not shown. */
export const UNLISTED_TOOLS = 'Call any tool that is not in your list through call_tool.';
