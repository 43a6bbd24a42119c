import { z } from 'zod';
import { DEFAULT_BROKER_PORT } from '../../protocol/broker-port.ts';
import { limit, list, text, type Definition } from './kinds.ts';

const wsPort: Definition<number> = {
  kind: 'number',
  schema: z.int().min(1).max(65_535),
  fallback: DEFAULT_BROKER_PORT,
  help: "The port of the broker, through which agents reach the user's tabs.",
};

// A cloned project must not choose a port, nor which pages may reach it.
export const TAB_SETTINGS = {
  wsPort,
  tabOrigins: list('Page origins that may connect to the broker, besides loopback, *.localhost and *.test.'),
  agentName: text('text', "This agent's name in a user's tab. Default: after the workspace's folder."),
  brokerDir: text('path', "The folder of the broker's token and log. Default: ~/.local/state/web-dev-mcp."),
  brokerIdleMs: limit(60_000, 'The broker exits after this long without an agent.', 1000),
};
