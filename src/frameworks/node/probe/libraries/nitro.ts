import { readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { fileURLToPath } from 'node:url';
import { tellError } from '../exceptions.ts';
import { callSites, mayBeOwn } from '../frames.ts';
import { before, safely } from '../patch.ts';
import { currentStory } from '../story.ts';

const H3_IMPORT = /from ['"](file:[^'"]*\/h3\/dist\/index\.mjs)['"]/;

interface Event {
  context: { nitro?: { errors?: unknown } };
}

/** Nitro lists on a request's event each error that reaches its handling. The router reads the event's path first. */
function watchEvents({ H3Event }: { H3Event: { prototype: object } }): void {
  const path = Object.getOwnPropertyDescriptor(H3Event.prototype, 'path');
  if (!path?.get) return;
  Object.defineProperty(H3Event.prototype, 'path', {
    get(this: Event): unknown {
      const story = currentStory();
      safely(() =>
        before(this.context.nitro?.errors, 'push', (_, [one]) => tellError((one as { error: unknown }).error, story)),
      );
      return path.get?.call(this);
    },
  });
}

/** Nitro's bundle, which is what listens, names the copy of h3 that it runs on. */
export function watchNitro(server: Server): void {
  if (!server.listeners('request').some(({ name }) => name === 'toNodeHandle')) return;
  const bundle =
    callSites()
      .map((site) => site.getFileName())
      .find(mayBeOwn) ?? '';
  const [, h3] =
    H3_IMPORT.exec(readFileSync(bundle.startsWith('file:') ? fileURLToPath(bundle) : bundle, 'utf8')) ?? [];
  if (h3) import(h3).then(watchEvents).catch(() => undefined);
}
