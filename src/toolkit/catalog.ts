import { z } from 'zod';
import { ToolError } from '../core/errors.ts';
import { clip, didYouMean } from '../core/text.ts';
import { parseArguments } from './parse-arguments.ts';
import type { Card } from './roster.ts';
import { leanSchemaOf, type LeanSchema } from './schema.ts';
import type { Alias, Arguments, Tool, Toolset } from './tool.ts';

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

  get card(): Card {
    const { name, tool, toolset, schema } = this;
    const { effect, listed, description, aliases = {}, unlistedInput = [] } = tool;
    const shown = Object.entries(schema.properties ?? {}).filter(([argument]) => !unlistedInput.includes(argument));
    const lean = { ...schema, properties: Object.fromEntries(shown) };
    return { name, toolset, effect, listed, description, aliases: Object.keys(aliases), schema: lean };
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
}
