import { Server } from '@modelcontextprotocol/server';
import type { Caller } from '../core/call.ts';
import { VERSION } from '../core/version.ts';
import type { Dispatcher } from '../toolkit/dispatcher.ts';
import { prompts, resources } from '../tools/index.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { servePrompts } from './prompts.ts';
import { serveResources, watchResources } from './resources.ts';
import { serveTools } from './tools.ts';

/** One factory serves every protocol revision. It holds no state of its own: that belongs to the process. */
export function createServer(dispatcher: Dispatcher, caller: Caller, era: 'legacy' | 'modern'): Server {
  const server = new Server(
    { name: 'web-dev-mcp', version: VERSION },
    { capabilities: { tools: {}, resources: { subscribe: true }, prompts: {} }, instructions: INSTRUCTIONS },
  );
  serveTools(server, dispatcher, caller);
  servePrompts(server, prompts);
  const subscribed = serveResources(server, dispatcher.host, resources, caller);
  server.onclose = watchResources(dispatcher.host, resources, (uri) => {
    if (era === 'modern' || subscribed.has(uri)) server.sendResourceUpdated({ uri }).catch(() => {});
  });
  return server;
}
