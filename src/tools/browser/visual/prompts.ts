import type { Prompt } from '../../../toolkit/resource.ts';

export const visualPrompts: Prompt[] = [];
