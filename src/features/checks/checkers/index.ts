import type { Checker } from '../checker.ts';
import { frameworkCheckers } from './frameworks/index.ts';
import { tsc, vueTsc } from './javascript/typescript.ts';
import { vitest } from './javascript/vitest.ts';
import { phpCheckers } from './php/index.ts';

export const CHECKERS: Checker[] = [tsc, vueTsc, vitest, ...phpCheckers, ...frameworkCheckers];
