import type { Checker } from '../../checker.ts';

export const phpCheckers: Checker[] = [];
