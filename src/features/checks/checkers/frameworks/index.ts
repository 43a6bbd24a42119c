import type { Checker } from '../../checker.ts';

export const frameworkCheckers: Checker[] = [];
