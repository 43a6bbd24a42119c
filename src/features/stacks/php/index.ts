import type { Stack } from '../stack.ts';

export const phpStacks: Stack[] = [];
