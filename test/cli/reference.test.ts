import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../src/cli/reference.ts';

const read = (file: string) => readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8');

test.each(Object.entries(await generatedFiles()))('%s is up to date', (file, content) => {
  expect(read(file), 'Run `npm run reference`, and review the change').toBe(content);
});

test('server.json describes this package', () => {
  const [server, manifest] = ['server.json', 'package.json'].map((file) => JSON.parse(read(file)));
  expect(server).toMatchObject({
    name: manifest.mcpName,
    version: manifest.version,
    packages: [{ identifier: manifest.name, version: manifest.version }],
  });
  expect(server.description.length).toBeLessThanOrEqual(100);
});
