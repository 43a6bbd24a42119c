import type { App } from '../../../core/app.ts';
import type { Checker } from '../../../project/abilities/checker.ts';
import { loadAll, Frameworks } from '../../../project/framework.ts';
import { biomeFormat, biomeLint } from './javascript/biome.ts';
import { eslint } from './javascript/eslint.ts';
import { jest } from './javascript/jest.ts';
import { nodeTest } from './javascript/node-test.ts';
import { oxlint } from './javascript/oxlint.ts';
import { playwright } from './javascript/playwright.ts';
import { prettier } from './javascript/prettier.ts';
import { tsc } from './javascript/typescript.ts';
import { vitest } from './javascript/vitest.ts';
import { cargoCheckers } from './languages/cargo.ts';
import { goCheckers } from './languages/go.ts';
import { mypy } from './languages/mypy.ts';
import { pytest } from './languages/pytest.ts';
import { rspec } from './languages/rspec.ts';
import { ruffCheck, ruffFormat } from './languages/ruff.ts';
import { phpCheckers } from './php/index.ts';

const JAVASCRIPT = [tsc, vitest, jest, playwright, nodeTest, eslint, oxlint, biomeLint, biomeFormat, prettier];
const OTHERS = [pytest, ruffCheck, ruffFormat, mypy, ...goCheckers, ...cargoCheckers, ...phpCheckers, rspec];

/** Those of the languages and of every framework, since a script may call one that its package is not known to use. */
export async function allCheckers(app: App): Promise<Checker[]> {
  return [...JAVASCRIPT, ...(await loadAll(app.use(Frameworks).all.map(({ checkers }) => checkers))), ...OTHERS];
}
