import type { Checker } from '../../../project/abilities/checker.ts';
import { frameworkCheckers } from './frameworks/index.ts';
import { biomeFormat, biomeLint } from './javascript/biome.ts';
import { frameworkBuilds } from './javascript/builds.ts';
import { eslint } from './javascript/eslint.ts';
import { jest, reactScriptsTest } from './javascript/jest.ts';
import { nodeTest } from './javascript/node-test.ts';
import { oxlint } from './javascript/oxlint.ts';
import { playwright } from './javascript/playwright.ts';
import { prettier } from './javascript/prettier.ts';
import { tsc, vueTsc } from './javascript/typescript.ts';
import { vitest } from './javascript/vitest.ts';
import { cargoCheckers } from './languages/cargo.ts';
import { goCheckers } from './languages/go.ts';
import { mypy } from './languages/mypy.ts';
import { pytest } from './languages/pytest.ts';
import { ruffCheck, ruffFormat } from './languages/ruff.ts';
import { phpCheckers } from './php/index.ts';

export const CHECKERS: Checker[] = [
  tsc,
  vueTsc,
  vitest,
  jest,
  reactScriptsTest,
  playwright,
  nodeTest,
  eslint,
  oxlint,
  biomeLint,
  biomeFormat,
  prettier,
  ...frameworkBuilds,
  pytest,
  ruffCheck,
  ruffFormat,
  mypy,
  ...goCheckers,
  ...cargoCheckers,
  ...phpCheckers,
  ...frameworkCheckers,
];
