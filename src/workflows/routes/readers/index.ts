import type { RouteReader } from '../../../project/abilities/routes.ts';
import { express } from '../../../frameworks/express/routes.ts';
import { fastify } from '../../../frameworks/fastify/routes.ts';
import { frameworkRouteReaders } from './frameworks/index.ts';
import { htmlEntries, staticPages } from '../../../frameworks/static/routes.ts';
import { next } from '../../../frameworks/next/routes.ts';
import { nuxt, vueFileRoutes } from '../../../frameworks/nuxt/routes.ts';
import { phpRouteReaders } from './php/index.ts';
import { reactRouterFramework } from '../../../frameworks/react-router-framework/routes.ts';
import { reactRouter } from '../../../frameworks/react-router/routes.ts';
import { svelteKit } from '../../../frameworks/svelte/routes.ts';
import { tanStack } from '../../../frameworks/tanstack-router/routes.ts';
import { vueRouter } from '../../../frameworks/vue/routes.ts';

export const ROUTE_READERS: RouteReader[] = [
  next,
  reactRouter,
  reactRouterFramework,
  tanStack,
  nuxt,
  vueRouter,
  vueFileRoutes,
  svelteKit,
  express,
  fastify,
  ...phpRouteReaders,
  ...frameworkRouteReaders,
  staticPages,
  htmlEntries,
];
