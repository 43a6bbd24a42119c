import { z } from 'zod';
import type { App } from '../core/app.ts';
import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings/definitions.ts';
import { clip, didYouMean } from '../core/text.ts';
import { parseArguments } from './parse-arguments.ts';
import { leanSchemaOf, type LeanSchema } from './schema.ts';
import type { Alias, Arguments, Tool, Toolset } from './tool.ts';

type Policy = Pick<Settings, 'deny' | 'readOnly'>;

/** A name that can be called: a tool, or an alias of one. Its schemas are made on first use. */
export class Entry {
  private made?: { input: z.ZodType; schema: LeanSchema };

  constructor(
    readonly name: string,
    readonly tool: Tool,
    readonly toolset: string,
    private readonly alias?: { spec: Alias; of: Entry },
  ) {}

  get schema(): LeanSchema {
    return this.schemas().schema;
  }

  /** The arguments for the tool's handler. */
  parse(given: unknown): Arguments {
    const { input, schema } = this.schemas();
    const args = parseArguments(this.name, given, input, schema);
    return this.alias?.spec.map ? this.alias.of.parse(this.alias.spec.map(args)) : args;
  }

  /** Why the operator's settings remove it, if they do. */
  refusal({ deny, readOnly }: Policy): string | undefined {
    const denied = [this.name, this.tool.name, this.toolset].find((name) => deny.includes(name));
    if (denied)
      return `${this.name} is turned off: the server's settings deny ${denied}. Only the user can change that.`;
    if (!readOnly || this.tool.effect === 'read') return undefined;
    return `${this.name} is turned off: the server is read-only (--read-only). Only the user can change that.`;
  }

  private schemas(): { input: z.ZodType; schema: LeanSchema } {
    if (this.made) return this.made;
    const { input: own, supplies = [] } = this.alias?.spec ?? {};
    const inherited = Object.entries(this.tool.input).filter(([name]) => !supplies.includes(name));
    const input = z.object({ ...Object.fromEntries(inherited), ...own });
    return (this.made = { input, schema: leanSchemaOf(input) });
  }
}

/** Every tool and alias, by name. */
export class Catalog {
  readonly tools: Entry[];
  private readonly entries = new Map<string, Entry>();

  constructor(toolsets: Toolset[]) {
    this.tools = toolsets.flatMap(({ name, tools }) => tools.map((tool) => new Entry(tool.name, tool, name)));
    for (const entry of this.tools) {
      this.entries.set(entry.name, entry);
      for (const [name, spec] of Object.entries(entry.tool.aliases ?? {})) {
        this.entries.set(name, new Entry(name, entry.tool, entry.toolset, { spec, of: entry }));
      }
    }
  }

  get toolsetNames(): string[] {
    return [...new Set(this.tools.map((entry) => entry.toolset))];
  }

  entry(name: string): Entry {
    const entry = this.entries.get(name);
    if (entry) return entry;
    const hint = didYouMean(name, [...this.entries.keys()]);
    throw new ToolError(`There is no tool "${clip(name, 80)}".${hint} find_tools searches them all.`);
  }

  available(policy: Policy): Entry[] {
    return this.tools.filter((entry) => !entry.refusal(policy));
  }

  /** What `tools/list` shows. `app` is the workspace known at launch, if there is one. */
  listed(settings: Settings, app: App | undefined): Entry[] {
    const wants = (name: string): boolean => settings.toolsets.includes(name);
    const isDefault = ({ listed }: Tool): boolean => (typeof listed === 'function' ? !!app && listed(app) : !!listed);
    return this.available(settings).filter(
      ({ tool, toolset }) => wants('all') || wants(toolset) || (wants('default') && isDefault(tool)),
    );
  }

  /** A misspelt name in `deny` would leave a tool on that the operator believes off. */
  assertKnownNames({ toolsets, deny }: Settings): void {
    const check = (setting: string, given: string[], known: string[]): void => {
      const unknown = given.find((name) => !known.includes(name));
      if (unknown === undefined) return;
      const hint = didYouMean(unknown, known);
      throw new ToolError(`${setting}: "${unknown}" is unknown.${hint} Toolsets: ${this.toolsetNames.join(', ')}.`);
    };
    check('toolsets', toolsets, ['default', 'all', ...this.toolsetNames]);
    check('deny', deny, [...this.toolsetNames, ...this.entries.keys()]);
  }
}
