import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

const CALL_DEADLINE_MS = 10 * 60_000;
const RUNNER_VARIABLE =
  /^(VITEST|npm_(?!config_)|npm_config_(local_)?prefix$|(NODE_ENV|TEST|CI|INIT_CWD|MODE|DEV|PROD|SSR|BASE_URL)$)/;

export interface ConnectOptions {
  /** Passed as --root. */
  root?: string;
  cwd?: string;
  flags?: string[];
  env?: Record<string, string | undefined>;
  /** `modern` is revision 2026-07-28; a date pins an older one. */
  era?: 'legacy' | 'modern' | `20${string}`;
  /** On by default, so that replies have `data`. */
  structured?: boolean;
  capabilities?: object;
  /** Runs before the handshake, to set request handlers. */
  prepare?: (client: Client) => void;
  cli?: string;
}

/** What a coding agent passes on to its servers. Vite, Vitest, oxlint, Pint and others change their output for it. */
export const AGENT_ENV = { CLAUDECODE: '1', AI_AGENT: 'claude-code' };

/** The environment of a user's shell: without what npm and vitest add for their own children. */
export function userEnvironment() {
  const entries = Object.entries(process.env).filter(([name]) => !RUNNER_VARIABLE.test(name));
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const noTelemetry = { NEXT_TELEMETRY_DISABLED: '1', NUXT_TELEMETRY_DISABLED: '1', ASTRO_TELEMETRY_DISABLED: '1' };
  // Of two Composers that make the same folder in a cache at once, one fails.
  const COMPOSER_CACHE_DIR = join(tmpdir(), 'web-dev-mcp-composer', process.env.VITEST_POOL_ID ?? '0');
  return { ...Object.fromEntries(entries), ...noTelemetry, COMPOSER_CACHE_DIR, PATH: folders.join(delimiter) };
}

export function makeClient({ era = 'legacy', capabilities = {}, prepare }: ConnectOptions) {
  const client = new Client(
    { name: 'tests', version: '1.0.0' },
    {
      capabilities,
      ...(era === 'modern' && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
      ...(era.startsWith('20') && { supportedProtocolVersions: [era] }),
    },
  );
  prepare?.(client);
  return client;
}

/** Ways to call tools through a connected client. */
export function toolCalls(client: Client) {
  /** Gives the reply, whether or not it is an error. */
  async function attempt(name: string, args: object = {}, options: object = {}) {
    const result = await client.callTool({ name, arguments: args }, { timeout: CALL_DEADLINE_MS, ...options });
    return {
      text: result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n'),
      images: result.content.flatMap((block) => (block.type === 'image' ? [Buffer.from(block.data, 'base64')] : [])),
      data: result.structuredContent as any,
      isError: result.isError === true,
    };
  }
  /** Gives the reply, and fails the test if it is an error. */
  async function call(name: string, args: object = {}, options: object = {}) {
    const reply = await attempt(name, args, options);
    if (reply.isError) throw new Error(`${name} failed: ${reply.text}`);
    return reply;
  }
  /** Gives the text of the error, and fails the test if the call succeeds. */
  async function refusal(name: string, args: object = {}) {
    const reply = await attempt(name, args);
    if (!reply.isError) throw new Error(`${name} should have failed: ${reply.text}`);
    return reply.text;
  }
  return { client, attempt, call, refusal, close: () => client.close() };
}

/** Starts the built server and connects a real MCP client to it. */
export async function connect(options: ConnectOptions) {
  const { root, cwd, flags = [], structured = true, cli = CLI } = options;
  // A loaded machine must not turn a call into a job, unless the test asks for that with its own flag.
  const budget = ['--call-budget-ms', String(CALL_DEADLINE_MS)];
  const args = [cli, ...budget, ...(root ? ['--root', root] : []), ...(structured ? ['--structured'] : []), ...flags];
  const variables = Object.entries({ ...userEnvironment(), ...options.env }).filter(([, value]) => value !== undefined);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    cwd,
    env: Object.fromEntries(variables),
  });
  const client = makeClient(options);
  await client.connect(transport);
  return { ...toolCalls(client), pid: transport.pid };
}

export type Server = Awaited<ReturnType<typeof connect>>;
