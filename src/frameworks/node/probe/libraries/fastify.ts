import { holdError } from '../exceptions.ts';
import { callSites } from '../frames.ts';
import { framesFrom } from '../origins.ts';
import { safely } from '../patch.ts';
import { storyOf, type Origin } from '../story.ts';

interface Request {
  raw: object;
  method: string;
  routeOptions?: { url?: string };
}

interface Fastify {
  addHook(name: 'onRoute', hook: (route: { method: string | string[]; url: string }) => void): void;
  addHook(name: 'onRequest', hook: (request: Request, reply: unknown, done: () => void) => void): void;
  addHook(name: 'onError', hook: (request: Request, reply: unknown, error: unknown, done: () => void) => void): void;
}

export function watchFastify(message: unknown): void {
  const { fastify } = message as { fastify: Fastify };
  const routes = new Map<string, Origin>();
  fastify.addHook('onRoute', ({ method, url }) => {
    const origin = { sites: safely(() => callSites(12)) ?? [] };
    // The root of a prefix is announced without the slash that it is also served with.
    for (const one of [method].flat()) routes.set(`${one} ${url.replace(/\/$/, '')}`, origin);
  });
  fastify.addHook('onRequest', (request, _, done) => {
    safely(() => {
      const story = storyOf(request.raw);
      const origin = routes.get(`${request.method} ${request.routeOptions?.url?.replace(/\/$/, '')}`);
      if (story) story.handler = origin ? framesFrom(origin) : [];
    });
    done();
  });
  fastify.addHook('onError', (request, _, error, done) => {
    const story = storyOf(request.raw);
    if (story) safely(() => holdError(error, story));
    done();
  });
}
