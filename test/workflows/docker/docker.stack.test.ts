import { afterAll, beforeAll, describe } from 'vitest';
import { startEngine, type Engine } from '../../support/docker.ts';
import { composeTests } from './compose.ts';
import { containerTests } from './containers.ts';
import { generatedImageTests } from './generated-images.ts';
import { ownImageTests } from './own-image.ts';
import { phpTests } from './php.ts';
import { prepareTests } from './prepare.ts';

// One file, so that there is one engine at a time.

const engine = {} as Engine;

beforeAll(async () => {
  Object.assign(engine, await startEngine());
  await engine.standIn('busybox', 'busybox', 'redis');
});
afterAll(() => engine.stop?.());

describe('containers', () => {
  containerTests(engine);
});
describe('compose', () => {
  composeTests(engine);
});
describe('prepare_project', () => {
  prepareTests(engine);
});
describe('PHP in a container', () => {
  phpTests(engine);
});
describe('generated images', () => {
  generatedImageTests(engine);
});
describe("the project's own image", () => {
  ownImageTests(engine);
});
