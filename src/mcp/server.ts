import { Server } from '@modelcontextprotocol/server';
import type { Caller } from '../core/call.ts';
import { VERSION } from '../core/version.ts';
import type { Dispatcher } from '../toolkit/dispatcher.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { servePrompts } from './prompts.ts';
import { serveResources, watchResources } from './resources.ts';
import { serveTools } from './tools.ts';

/**
 * Which resource updates a server sends: those an old client `subscribed` to, `all` where the SDK keeps a new client's
 * subscriptions and filters for it, or `none` from a server that lasts for one request.
 */
type Updates = 'subscribed' | 'all' | 'none';

/** One factory serves every protocol revision. It holds no state of its own: that belongs to the process. */
export function createServer(dispatcher: Dispatcher, caller: Caller, updates: Updates): Server {
  const server = new Server(
    { name: 'web-dev-mcp', version: VERSION },
    { capabilities: { tools: {}, resources: { subscribe: true }, prompts: {} }, instructions: INSTRUCTIONS },
  );
  serveTools(server, dispatcher, caller);
  servePrompts(server);
  const subscribed = serveResources(server, dispatcher.host, caller);
  if (updates === 'none') return server;
  server.onclose = watchResources(dispatcher.host, (uri) => {
    if (updates === 'all' || subscribed.has(uri)) server.sendResourceUpdated({ uri }).catch(() => {});
  });
  return server;
}
