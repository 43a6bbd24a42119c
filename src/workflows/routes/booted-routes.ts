import path from 'node:path';
import { z } from 'zod';
import type { RouteReader } from '../../project/abilities/routes.ts';
import { probe } from '../../servers/booted-app.ts';

const text = z.string().nullish();
const listedRoutes = z.array(
  z.object({
    path: z.string(),
    methods: z.array(z.string()),
    kind: z.enum(['page', 'api']),
    file: text,
    line: z.number().nullish(),
    name: text,
    handler: text,
    note: text,
  }),
);

/** A framework whose router is asked by one of its scripts, inside the booted app. */
export function probedRoutes(name: string, script: string): RouteReader {
  return {
    name,
    async read(pkg, { app, call }) {
      const routes = listedRoutes.parse(await probe(app, pkg, script, {}, call)).map((route) => ({
        ...route,
        file: route.file ? path.posix.join(pkg.dir.relative, route.file) : undefined,
        line: route.line ?? undefined,
        name: route.name ?? undefined,
        handler: route.handler ?? undefined,
        note: route.note ?? undefined,
      }));
      return { routes };
    },
  };
}
