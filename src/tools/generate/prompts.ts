import type { Prompt } from '../../toolkit/resource.ts';

export const generatePrompts: Prompt[] = [];
