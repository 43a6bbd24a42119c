import { expect, test } from 'vitest';
import { FRAMEWORKS } from '../../../src/frameworks/index.ts';
import { backEnds } from './apps/back-ends.ts';
import { bundled } from './apps/bundled.ts';
import { nodeServers } from './apps/node-servers.ts';
import { serverRendered } from './apps/server-rendered.ts';

const APPS = [...backEnds, ...bundled, ...nodeServers, ...serverRendered];
/** Those in the table of docs/frameworks.md. */
const SUPPORTED = FRAMEWORKS.filter(({ versions }) => versions);

test.each(SUPPORTED)('$name has an app in the contract', ({ name }) => {
  expect(APPS.flatMap(({ frameworks }) => frameworks)).toContain(name);
});
