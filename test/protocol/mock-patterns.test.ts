import { expect, test } from 'vitest';
import { FRAMEWORKS } from '../../src/frameworks/index.ts';
import { gatherPageFacts } from '../../src/protocol/page-facts.ts';
import { mockFor } from '../../src/protocol/mocks.ts';

test.each([
  ['/api/users', '/api/users/1?full', true],
  ['/api/users', '/src/api/users.ts?t=1', false],
  ['api/users.ts', '/src/api/users.ts', true],
  ['/api/users', '/_nuxt/api/users.vue', false],
  ['**/api/**', '/src/api/client.ts', false],
  ['**/api/users', '/api/users?page=2', true],
  ['**/api/users', '/api/users/1', false],
  ['/api/*/orders', '/api/7/orders', true],
  ['/api/*/orders', '/api/orders', false],
  ['localhost:3000/*.png', '/img/a.png', true],
  ['/a.c(', '/abc(', false],
  [`${'*a'.repeat(200)}*b`, `/${'a'.repeat(3000)}`, false],
])('pattern %#: the URL fits or not', (urlPattern, path, fits) => {
  expect(
    mockFor([{ urlPattern }], 'GET', new URL(path, 'http://localhost:3000'), gatherPageFacts(FRAMEWORKS)) !== undefined,
  ).toBe(fits);
});
