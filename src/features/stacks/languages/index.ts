import type { Stack } from '../stack.ts';

export const languageStacks: Stack[] = [];
