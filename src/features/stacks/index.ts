import type { Package } from '../project/package.ts';
import { cra } from './cra.ts';
import { frameworkStacks } from './frameworks/index.ts';
import { generic } from './generic.ts';
import { languageStacks } from './languages/index.ts';
import { astro, inertia, react, svelte, vue } from './libraries.ts';
import { next } from './next.ts';
import { express, fastify } from './node-servers.ts';
import { nuxt } from './nuxt.ts';
import { phpStacks } from './php/index.ts';
import type { DetectedStack, Stack } from './stack.ts';
import { staticSite } from './static.ts';
import { vite } from './vite.ts';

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
