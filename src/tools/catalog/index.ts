import { z } from 'zod';
import { ToolError } from '../../core/errors.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineRelay, type Toolset } from '../../toolkit/tool.ts';
import { findTools } from './find-tools.ts';

const input = { name: word, arguments: z.record(z.string(), z.unknown()).optional() };

function assertNoGateway(name: string): void {
  if (name === 'call_tool' || name === 'call_read_tool') {
    throw new ToolError(`${name} cannot be nested. Give the name of the tool to run.`);
  }
}

const callReadTool = defineRelay({
  name: 'call_read_tool',
  effect: 'read',
  listed: true,
  description: 'Run any read-only tool by name.',
  input,
  relay: async ({ name, arguments: args }, dispatcher, context) => {
    assertNoGateway(name);
    const { tool } = (await dispatcher.host.catalog()).entry(name);
    if (tool.effect === 'read') return dispatcher.route(name, args, context);
    throw new ToolError(`${name} is not read-only. Run it with call_tool.`);
  },
});

const callTool = defineRelay({
  name: 'call_tool',
  effect: 'destructive',
  listed: true,
  description: 'Run any tool by name.',
  input,
  relay: ({ name, arguments: args }, dispatcher, context) => {
    assertNoGateway(name);
    return dispatcher.route(name, args, context);
  },
});

const readMore = defineRelay({
  name: 'read_more',
  effect: 'read',
  description: 'The rest of a reply that was cut at the output cap.',
  input: { id: word.describe('From the end of the cut reply') },
  relay: ({ id }, dispatcher, { caller }) => {
    const text = dispatcher.cutterOf(caller).rest(id);
    return Promise.resolve({ text, data: { id } });
  },
});

export function catalogToolset(others: Toolset[]): Toolset {
  const names = ['catalog', ...others.map((toolset) => toolset.name)];
  return { name: 'catalog', tools: [findTools(names), callReadTool, callTool, readMore] };
}
