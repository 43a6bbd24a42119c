import { z } from 'zod';
import { ToolError } from '../../core/errors.ts';
import { didYouMean, lines, listed } from '../../core/text.ts';
import { word } from '../../toolkit/arguments.ts';
import type { Entry } from '../../toolkit/catalog.ts';
import { rankTools, type Ranking } from '../../toolkit/rank-tools.ts';
import { signatureOf } from '../../toolkit/schema.ts';
import { defineRelay, type Tool } from '../../toolkit/tool.ts';

const MATCHES_SHOWN = 6;
const NEAREST_NAMED = 3;

function entryText({ name, tool, schema }: Entry): string {
  const notes = Object.entries(schema.properties ?? {}).flatMap(([argument, { description }]) =>
    description && !['package', 'tab', 'message'].includes(argument) ? [`${argument}: ${description}`] : [],
  );
  return lines(
    `${name} ${signatureOf(schema)}${tool.effect === 'read' ? ' (read-only)' : ''}`,
    `  ${tool.description}`,
    notes.length > 0 && `  ${notes.join('; ')}`,
  );
}

function overview(entries: Entry[]): string[] {
  const toolsets = [...new Set(entries.map((entry) => entry.toolset))];
  const namesIn = (toolset: string): string[] => entries.filter((e) => e.toolset === toolset).map((e) => e.name);
  return toolsets.map((toolset) => `${toolset}: ${namesIn(toolset).join(', ')}`);
}

export function findTools(toolsetNames: string[]): Tool {
  return defineRelay({
    name: 'find_tools',
    effect: 'read',
    listed: true,
    description: `Search all tools, most of them unlisted. Toolsets: ${toolsetNames.join(', ')}.`,
    input: { query: z.string().max(1000).optional().describe('The task, in plain words'), toolset: word.optional() },
    relay: async ({ query, toolset }, { host }) => {
      if (toolset && !toolsetNames.includes(toolset)) {
        const hint = didYouMean(toolset, toolsetNames);
        throw new ToolError(`There is no such toolset.${hint} Toolsets: ${toolsetNames.join(', ')}.`);
      }
      const pool = (await host.catalog()).tools.filter(
        (entry) => (!toolset || entry.toolset === toolset) && !host.roster.refusal(entry.name, host.settings),
      );
      const { ranked, foreign }: Ranking = query ? await rankTools(pool, query) : { ranked: pool };
      if (foreign && ranked.length > 0) {
        const nearest = ranked.slice(0, NEAREST_NAMED).map(({ name }) => name);
        const text = `No tool matches: none knows of ${listed(foreign, 5)}. Sharing one word: ${nearest.join(', ')}; query a name to see it.`;
        return { text, data: { tools: [], nearest } };
      }
      const found = query ? ranked.slice(0, MATCHES_SHOWN) : pool;
      const tools = found.map(({ name, tool, toolset: set, schema }) => {
        return {
          name,
          toolset: set,
          description: tool.description,
          readOnly: tool.effect === 'read',
          inputSchema: schema,
        };
      });
      const text =
        found.length > 0 && (query || toolset)
          ? lines(
              found.map(entryText),
              'Run them with call_tool {name, arguments}, read-only ones with call_read_tool.',
            )
          : lines(found.length === 0 && 'No tool matches.', overview(pool), 'Give a query or a toolset for arguments.');
      return { text, data: { tools } };
    },
  });
}
