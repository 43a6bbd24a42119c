import { z } from 'zod';
import { limit, list, toggle, type Definition } from './kinds.ts';

const MINUTE = 60_000;

const host: Definition<string> = {
  kind: 'text',
  schema: z.string().min(1),
  fallback: '127.0.0.1',
  help: 'The address that HTTP mode listens on. Beyond loopback it needs MCP_HTTP_TOKEN.',
};

const port: Definition<number> = {
  kind: 'number',
  schema: z.int().min(0).max(65_535),
  fallback: 7331,
  help: 'The port of HTTP mode; 0 takes a free one.',
};

// Only the limits have a repository right: a cloned project must not open a port, nor choose who may reach it.
export const HTTP_SETTINGS = {
  http: toggle('Serve MCP on HTTP in place of stdio.'),
  host,
  port,
  allowedHosts: list('Host names, besides loopback, under which HTTP mode may be reached.'),
  maxBodyBytes: limit(8 * 1024 * 1024, 'The size of one HTTP request.', 1024),
  maxSessions: limit(200, 'HTTP sessions at one time.'),
  maxConcurrentCalls: limit(64, 'Tool calls that HTTP mode answers at one time.'),
  sessionIdleMs: limit(120 * MINUTE, 'An HTTP session with no open connection ends after this long.'),
  backgroundIdleMs: limit(30 * MINUTE, 'The background server of `call` exits after this long without a call.'),
};
