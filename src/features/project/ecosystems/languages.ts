import type { Ecosystem } from '../ecosystem.ts';

export const languageEcosystems: Ecosystem[] = [];
