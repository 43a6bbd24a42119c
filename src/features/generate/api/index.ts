import type { ApiRouteGenerator } from '../api-route.ts';
import { Draft } from '../code/draft.ts';
import { endpointOf, type Endpoint } from './handler.ts';
import { planNextApiRoute } from './next.ts';
import { expressFramework, fastifyFramework } from './node-frameworks.ts';
import { planNodeApiRoute } from './node-server.ts';
import { planNuxtApiRoute } from './nuxt.ts';

function generator(plan: (draft: Draft, endpoint: Endpoint) => Promise<string>): ApiRouteGenerator {
  return async (changes, pkg, request, app, call) => {
    const endpoint = endpointOf(request);
    const draft = await Draft.open(pkg, { app, call });
    const path = await plan(draft, endpoint);
    await draft.stage(changes);
    return { path, notes: draft.notes };
  };
}

export const next = generator(planNextApiRoute);
export const nuxt = generator(planNuxtApiRoute);
export const express = generator((draft, endpoint) => planNodeApiRoute(expressFramework, draft, endpoint));
export const fastify = generator((draft, endpoint) => planNodeApiRoute(fastifyFramework, draft, endpoint));
