import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { serveProject } from '../support/projects.ts';

const KEYWORDS = ['type', 'properties', 'required', 'items', 'enum', 'description', 'minimum', 'maximum'];
const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean'];

/** What a model vendor would reject a whole request for. */
function faultsIn(schema, place: string): string[] {
  const { type, items, properties = {}, required = [], enum: values } = schema;
  const faults = [
    ...Object.keys(schema).filter((keyword) => !KEYWORDS.includes(keyword)),
    !TYPES.includes(type) && `type ${JSON.stringify(type)}`,
    type === 'array' && !items && 'an array without items',
    values &&
      (type !== 'string' || values.some((value) => typeof value !== 'string' || !value)) &&
      'an enum not of words',
    required.some((name) => !(name in properties)) && 'requires what it does not describe',
  ];
  return [
    ...faults.filter(Boolean).map((fault) => `${place}: ${fault}`),
    ...(items ? faultsIn(items, `${place}[]`) : []),
    ...Object.entries(properties).flatMap(([name, property]) => faultsIn(property, `${place}.${name}`)),
  ];
}

test('every tool has a name and a schema that all model vendors accept', async () => {
  const { client } = await serveProject({}, { flags: ['--toolsets', 'all'] });
  const { tools } = await client.listTools();
  const names = tools.map(({ name }) => name);
  expect(names.length).toBeGreaterThan(26);
  expect(names.filter((name, index) => !/^[a-z][a-z_]{0,39}$/.test(name) || names.indexOf(name) < index)).toEqual([]);
  expect(tools.flatMap(({ name, inputSchema }) => faultsIn(inputSchema, name))).toEqual([]);
});

test.each([
  ['a JavaScript project', { 'package.json': { dependencies: { react: '19' } } }],
  ['a Laravel project', { 'composer.json': { require: { 'laravel/framework': '^12' } }, artisan: '' }],
])('the default list of %s has at most 26 tools and 3,900 tokens', async (_, files) => {
  const { client } = await serveProject(files, { structured: false });
  const { tools } = await client.listTools();
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  expect(shown.length).toBeLessThanOrEqual(26);
  expect(countTokens(JSON.stringify(shown))).toBeLessThanOrEqual(3900);
});
