import type { Stack } from '../stack.ts';

export const frameworkStacks: Stack[] = [];
