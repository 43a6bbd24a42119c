import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  type ClientCapabilities,
  type InputRequiredResult,
  type Root,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { quietly } from '../core/errors.ts';
import type { Host } from '../toolkit/host.ts';

const ROOTS_TIMEOUT_MS = 3000;

/** Declared once by an old client, and with every request by a new one. */
export function capabilitiesOf(server: Server, context: ServerContext): ClientCapabilities {
  const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
  return (
    (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ?? server.getClientCapabilities() ?? {}
  );
}

function firstFolder(roots: Root[]): string | undefined {
  return quietly(() => roots[0] && fileURLToPath(roots[0].uri));
}

/** Settles the workspace before its first use. A result means that the client must be asked for its roots first. */
export async function settleRoot(
  host: Host,
  server: Server,
  context: ServerContext,
): Promise<InputRequiredResult | undefined> {
  if (!host.wantsClientRoot) return undefined;
  let roots: Root[] = [];
  if (capabilitiesOf(server, context).roots && context.mcpReq.envelope) {
    if (!context.mcpReq.inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
    const response = inputResponse(context.mcpReq.inputResponses, 'roots');
    if (response.kind === 'roots') roots = response.roots;
  } else if (capabilitiesOf(server, context).roots) {
    // Some clients declare roots and never answer.
    const asked = context.mcpReq.send({ method: 'roots/list' }, { timeout: ROOTS_TIMEOUT_MS });
    roots = await asked.then((result) => result.roots).catch(() => []);
  }
  host.offerRoot(firstFolder(roots));
  return undefined;
}
