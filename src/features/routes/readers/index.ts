import type { RouteReader } from '../route.ts';
import { express } from './express.ts';
import { fastify } from './fastify.ts';
import { frameworkRouteReaders } from './frameworks/index.ts';
import { htmlEntries, staticPages } from './html.ts';
import { next } from './next.ts';
import { nuxt, vueFileRoutes } from './nuxt.ts';
import { phpRouteReaders } from './php/index.ts';
import { reactRouterFramework } from './react-router-framework.ts';
import { reactRouter } from './react-router.ts';
import { svelteKit } from './sveltekit.ts';
import { tanStack } from './tanstack.ts';
import { vueRouter } from './vue-router.ts';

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
