import type { ApiRouteGenerator } from '../../../project/abilities/generators.ts';
import { Draft } from '../code/draft.ts';
import { endpointOf, type Endpoint } from '../endpoint.ts';
import { planNextApiRoute } from '../../../frameworks/next/api-route.ts';
import { expressFramework, fastifyFramework } from '../../../frameworks/node/dialect.ts';
import { planNodeApiRoute } from '../../../frameworks/node/api-route.ts';
import { planNuxtApiRoute } from '../../../frameworks/nuxt/api-route.ts';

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
