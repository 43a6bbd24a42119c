import { z } from 'zod';
import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import type { TextKind } from '../core/secrets/patterns.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { CallContext, Image, Outcome } from './reply.ts';

/** `read` changes none of the user's files, data, processes or page state, beyond loading a URL. */
export type Effect = 'read' | 'write' | 'execute' | 'destructive';

export type Arguments = Record<string, unknown>;
type Shape = Record<string, z.ZodType>;
type Parsed<Input extends Shape> = z.output<z.ZodObject<Input>>;

export interface ToolCall extends Call {
  readonly startedAt: number;
  /** Adds a saved image to the reply. Put its path in the data too: with `--structured` that is all a client gets. */
  attach(image: Image): void;
}

/** Another name for a tool, with arguments of its own. Never listed. */
export interface Alias {
  /** Arguments that only the alias takes; the tool's own are accepted as well. */
  input?: Shape;
  /** Arguments of the tool that the alias supplies, so that a caller need not. */
  supplies?: string[];
  map?: (args: Arguments) => Arguments;
}

interface Description<Input extends Shape> {
  name: string;
  effect: Effect;
  /** In the default list: always, or if the workspace known at launch holds an app of that framework. */
  listed?: boolean | { framework: string };
  description: string;
  /** Words a person might search by that the description lacks. */
  keywords?: string;
  input: Input;
  /** Arguments that work but are left out of `tools/list` to save tokens. `find_tools` shows them. */
  unlistedInput?: NoInfer<keyof Input & string>[];
  aliases?: Record<string, Alias>;
}

/** A reply that leaves something to `read_more`. */
export interface Parted {
  text: string;
  rest: string;
  /** Stands before the pointer to it: `12 lines left out`. */
  restIs: string;
}

interface Work<Input extends Shape, Data> {
  /** Says what would happen ("delete the branch"), if this call needs `confirm: true`. Adds that argument. */
  confirm?(args: Parsed<Input>, app: App, call: Call): string | undefined | Promise<string | undefined>;
  /** Gives the reply's data. */
  run(args: Parsed<Input>, app: App, call: ToolCall): Data | Promise<Data>;
  text(data: Data, args: Parsed<Input>): string | Parted;
  /** Marks the reply `isError` while keeping its text and data. Otherwise throw a ToolError. */
  failed?(data: Data): boolean;
  /** `source` for a tool that shows the user's files, where only real secrets are masked. */
  shows?: TextKind;
}

interface Relay<Input extends Shape> {
  /** Answers with the dispatcher's help, in place of `run`; undefined goes on to `run`. */
  relay(args: Parsed<Input>, dispatcher: Dispatcher, context: CallContext): Promise<Outcome> | undefined;
}

export type Tool = Description<Shape> & Partial<Work<Shape, unknown> & Relay<Shape>>;

export interface Toolset {
  name: string;
  tools: Tool[];
}

const confirm = z.boolean().optional().describe('Must be true for what cannot be undone.');

export function defineTool<Input extends Shape, Data extends object>(
  tool: Description<Input> & Work<Input, Data> & Partial<Relay<Input>>,
): Tool {
  const input = tool.confirm ? { ...tool.input, confirm } : tool.input;
  return { ...tool, input } as Tool;
}

/** A tool that only passes a call on. It needs no workspace. */
export function defineRelay<Input extends Shape>(tool: Description<Input> & Relay<Input>): Tool {
  return tool as Tool;
}
