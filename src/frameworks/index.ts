import type { Framework } from '../project/framework.ts';
import { angular } from './angular/index.ts';
import { astro } from './astro/index.ts';
import { codeigniter } from './codeigniter/index.ts';
import { cra } from './cra/index.ts';
import { django } from './django/index.ts';
import { express } from './express/index.ts';
import { fastify } from './fastify/index.ts';
import { generic } from './generic/index.ts';
import { hono } from './hono/index.ts';
import { htmx } from './htmx/index.ts';
import { inertia } from './inertia/index.ts';
import { languages } from './languages/index.ts';
import { laravel } from './laravel/index.ts';
import { nest } from './nest/index.ts';
import { next } from './next/index.ts';
import { node } from './node/index.ts';
import { nuxt } from './nuxt/index.ts';
import { rails } from './rails/index.ts';
import { reactRouterFramework } from './react-router-framework/index.ts';
import { reactRouter } from './react-router/index.ts';
import { react } from './react/index.ts';
import { rspack } from './rspack/index.ts';
import { staticSite } from './static/index.ts';
import { svelte } from './svelte/index.ts';
import { svelteKit } from './sveltekit/index.ts';
import { swr } from './swr/index.ts';
import { symfony } from './symfony/index.ts';
import { tailwind } from './tailwind/index.ts';
import { tanStackQuery } from './tanstack-query/index.ts';
import { tanStackRouter } from './tanstack-router/index.ts';
import { tanStackStart } from './tanstack-start/index.ts';
import { vite } from './vite/index.ts';
import { vueRouter } from './vue-router/index.ts';
import { vue } from './vue/index.ts';
import { webpack } from './webpack/index.ts';

/** In the order of detection. `static` and `generic` come last: they depend on what else was found. */
export const FRAMEWORKS: Framework[] = [
  react,
  next,
  vue,
  nuxt,
  svelte,
  svelteKit,
  astro,
  angular,
  vite,
  webpack,
  rspack,
  cra,
  tailwind,
  htmx,
  tanStackQuery,
  swr,
  inertia,
  reactRouter,
  tanStackRouter,
  vueRouter,
  reactRouterFramework,
  tanStackStart,
  nest,
  express,
  fastify,
  hono,
  laravel,
  codeigniter,
  symfony,
  django,
  rails,
  node,
  ...languages,
  staticSite,
  generic,
];
