import type { Package } from '../project/package.ts';
import { cra } from './cra/index.ts';
import { frameworkStacks } from './old/frameworks/index.ts';
import { generic } from './generic/index.ts';
import { languageStacks } from './languages/index.ts';
import { astro, inertia, react, svelte, vue } from './react/index.ts';
import { next } from './next/index.ts';
import { express, fastify } from './node/dev-server.ts';
import { nuxt } from './nuxt/index.ts';
import { phpStacks } from './old/php/index.ts';
import type { DetectedStack, Stack } from '../project/framework.ts';
import { staticSite } from './static/index.ts';
import { vite } from './vite/index.ts';

/** `static` and `generic` come last: they depend on what else was found. */
export const STACKS: Stack[] = [
  react,
  next,
  vue,
  nuxt,
  svelte,
  astro,
  vite,
  cra,
  inertia,
  express,
  fastify,
  ...phpStacks,
  ...frameworkStacks,
  ...languageStacks,
  staticSite,
  generic,
];

export const FRAMEWORK_ALIASES = STACKS.flatMap(({ aliases = {} }) => Object.entries(aliases));

export function detectStacks(pkg: Package): DetectedStack[] {
  const detected: DetectedStack[] = [];
  for (const stack of STACKS) {
    const detection = stack.detect(
      pkg,
      detected.map((earlier) => earlier.stack.name),
    );
    if (detection) detected.push({ stack, ...detection });
  }
  return detected;
}
