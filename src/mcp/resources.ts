import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Server } from '@modelcontextprotocol/server';
import type { App } from '../core/app.ts';
import type { Caller } from '../core/call.ts';
import { messageOf, ToolError } from '../core/errors.ts';
import { withMaskNote } from '../core/secrets/patterns.ts';
import type { Host } from '../toolkit/host.ts';
import type { Resource } from '../toolkit/resource.ts';
import { settleRoot } from './client-root.ts';

const VARIABLE = /\{\w+\}/;
const NOTIFY_EVERY_MS = 100;
const MAX_SUBSCRIPTIONS = 1000;

function uriOf(resource: Resource, id: string): string {
  return resource.uri.replace(VARIABLE, () => id);
}

/** The value of the template's variable in this URI: empty for a fixed URI, undefined when it does not match. */
function idIn(uri: string, resource: Resource): string | undefined {
  const [before = '', after] = resource.uri.split(VARIABLE);
  if (after === undefined) return uri === before ? '' : undefined;
  return uri.startsWith(before) && uri.endsWith(after)
    ? uri.slice(before.length, uri.length - after.length)
    : undefined;
}

function about({ name, description, mimeType }: Resource): Pick<Resource, 'name' | 'description' | 'mimeType'> {
  return { name, description, mimeType };
}

async function permitted(host: Host): Promise<Resource[]> {
  const { resources } = await import('../tools/index.ts');
  return resources.filter(({ tool }) => !host.roster.refusal(tool, host.settings));
}

/** Tells `updated` the URI of each resource that has news, at most ten times a second. Gives a function that stops it. */
export function watchResources(host: Host, updated: (uri: string) => void): () => void {
  const due = new Set<string>();
  const changed = (uri: string): void => {
    if (due.has(uri)) return;
    due.add(uri);
    setTimeout(() => due.delete(uri) && updated(uri), NOTIFY_EVERY_MS).unref();
  };
  let isOver = false;
  let stops: (() => void)[] = [];
  async function watch(app: App): Promise<void> {
    const all = await permitted(host);
    if (!isOver) stops = all.flatMap((each) => each.watch?.(app, (id) => changed(uriOf(each, id))) ?? []);
  }
  const forget = host.whenInUse((app) => void watch(app));
  return () => {
    isOver = true;
    due.clear();
    for (const stop of [forget, ...stops]) stop();
  };
}

/** Gives the URIs that an old client has subscribed to. A new client's subscriptions are kept by the SDK. */
export function serveResources(server: Server, host: Host, caller: Caller): Set<string> {
  server.setRequestHandler('resources/list', async () => ({
    resources: (await permitted(host)).flatMap((resource) => {
      const app = host.appIfOpen();
      const ids = VARIABLE.test(resource.uri) ? ((app && resource.list?.(app)) ?? []) : [''];
      return ids.map((id) => ({ ...about(resource), name: `${resource.name} ${id}`.trim(), uri: uriOf(resource, id) }));
    }),
  }));

  server.setRequestHandler('resources/templates/list', async () => ({
    resourceTemplates: (await permitted(host))
      .filter(({ uri }) => VARIABLE.test(uri))
      .map((resource) => ({ ...about(resource), uriTemplate: resource.uri })),
  }));

  server.setRequestHandler('resources/read', async ({ params: { uri } }, request) => {
    const rootsRequest = await settleRoot(host, server, request);
    if (rootsRequest) return rootsRequest;
    const resource = (await permitted(host)).find((candidate) => idIn(uri, candidate) !== undefined);
    if (!resource) throw new ResourceNotFoundError(uri);
    try {
      const app = host.app();
      const id = idIn(uri, resource) ?? '';
      if (resource.list && !resource.list(app).includes(id)) throw new ResourceNotFoundError(uri);
      const text = await resource.read(app, id, {
        caller,
        signal: request.mcpReq.signal,
        progress: () => {},
        jobs: [],
      });
      const masked = app.redactor.masker(resource.shows).text(text).toWellFormed();
      const isDiff = resource.mimeType === 'text/x-diff';
      return { contents: [{ uri, mimeType: resource.mimeType, text: isDiff ? withMaskNote(masked) : masked }] };
    } catch (error) {
      throw error instanceof ToolError ? new ProtocolError(ProtocolErrorCode.InvalidParams, messageOf(error)) : error;
    }
  });

  const subscribed = new Set<string>();
  server.setRequestHandler('resources/subscribe', ({ params: { uri } }) => {
    if (subscribed.size >= MAX_SUBSCRIPTIONS) {
      throw new ProtocolError(ProtocolErrorCode.InvalidRequest, `At most ${MAX_SUBSCRIPTIONS} subscriptions are kept.`);
    }
    subscribed.add(uri);
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', ({ params: { uri } }) => {
    subscribed.delete(uri);
    return {};
  });
  return subscribed;
}
