import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../support/client.ts';
import { makeProject, readText, serveProject, writeFiles, type Files } from '../support/projects.ts';
import { copyOf, viteApp } from '../support/real-apps.ts';

// In each project `@/` stands for `code/`, where no convention would look.

const paths = { '@/*': ['./code/*'] };
const options = (compilerOptions: object, rest = {}) => ({ compilerOptions, ...rest });

const CONFIGS: Record<string, Files> = {
  'an inherited baseUrl': {
    'config/base.json': options({ baseUrl: '../code' }),
    'tsconfig.json': options({ paths: { '@/*': ['*'] } }, { extends: './config/base' }),
  },
  '${configDir}': {
    'config/base.json': options({ paths: { '@/*': ['${configDir}/code/*'] } }),
    'tsconfig.json': { extends: './config/base.json' },
  },
  'a package in extends': {
    'node_modules/@shop/config/package.json': { name: '@shop/config', exports: { './web': './presets/web.json' } },
    'node_modules/@shop/config/presets/web.json': options({ paths: { '@/*': ['${configDir}/code/*'] } }),
    'tsconfig.json': { extends: '@shop/config/web' },
  },
  'an array in extends': {
    'config/first.json': options({ paths: { '@/*': ['../decoy/*'] } }),
    'config/second.json': options({ paths: { '@/*': ['../code/*'] } }),
    'tsconfig.json': { extends: ['./config/first.json', './config/second.json'] },
  },
  references: {
    'tsconfig.json': { files: [], references: [{ path: './tsconfig.node.json' }, { path: './tsconfig.app.json' }] },
    'tsconfig.node.json': { include: ['vite.config.ts'] },
    'tsconfig.app.json': options({ paths }),
  },
  'a jsconfig.json with a target that lacks ./': { 'jsconfig.json': options({ paths: { '@/*': ['code/*'] } }) },
  'comments and a BOM': {
    'base.json': `\ufeff// shared\n{ "compilerOptions": { /* ours */ "paths": ${JSON.stringify(paths)}, }, }`,
    'tsconfig.json': '\ufeff{ "extends": "./base.json", /* no more */ }',
  },
  'a parent that is not installed': {
    'base.json': options({ paths }, { extends: '@shop/absent' }),
    'tsconfig.json': { extends: './base.json' },
  },
  'a circle': {
    'base.json': { extends: './tsconfig.json', references: [{ path: '.' }] },
    'tsconfig.json': options({ paths }, { extends: './base.json' }),
  },
  'a syntax error and values of the wrong type': {
    'tsconfig.json': `{ "include": 7, "compilerOptions": { "baseUrl": 1 "paths": { "*/*": 2, "@/*": "./code/*" }`,
  },
};

const root = makeProject();
let server: Server;
let count = 0;

beforeAll(async () => {
  server = await connect({ root });
});
afterAll(() => server.close());

function app(files: Files) {
  const name = `app${++count}`;
  writeFiles(path.join(root, name), files);
  return name;
}

describe.each(Object.entries(CONFIGS))('paths with %s', (_, config) => {
  test('route_map and read_relevant_files follow them', async () => {
    const router = (url: string) =>
      `import { Router } from 'express';\nexport const users = Router();\nusers.get('${url}', () => {});\n`;
    const name = app({
      ...config,
      'package.json': { dependencies: { express: '5' } },
      'server.ts': `import express from 'express';\nimport { users } from '@/users';\nexpress().use('/api', users).listen(3000);\n`,
      'code/users.ts': router('/users'),
      'decoy/users.ts': router('/decoys'),
    });
    expect((await server.call('route_map', { package: name })).data.routes).toContainEqual(
      expect.objectContaining({ path: '/api/users', file: `${name}/code/users.ts` }),
    );
    const { files } = (await server.call('read_relevant_files', { files: [`${name}/server.ts`] })).data;
    expect(files.map((file) => file.path)).toEqual([`${name}/server.ts`, `${name}/code/users.ts`]);
  });

  test('a generator writes them', async () => {
    const name = app({
      ...config,
      'package.json': { dependencies: { next: '16', react: '19' } },
      'code/types/user.ts': 'export interface User {\n  name: string;\n}\n',
      'code/ui/Card.tsx': 'export default function Card() {\n  return <p />;\n}\n',
    });
    const props = [{ name: 'user', type: 'User' }];
    await server.call('generate_component', { package: name, name: 'Badge', directory: `${name}/code/ui`, props });
    expect(readText(root, `${name}/code/ui/Badge.tsx`)).toMatch(/ from ['"]@\/types\/user['"]/);
  });
});

test('a check knows which files the compiler reaches through them', async () => {
  const project = copyOf(await viteApp('react-ts', ['vitest@4']), {
    'code/rate.ts': 'export const rate: number = 1;\n',
    'backup/rate.ts': 'export const rate: number = "never compiled";\n',
    'src/rate.ts': "export { rate } from '@/rate';\n",
  });
  const checked = await serveProject({}, { root: project });
  const own = { module: 'preserve', noEmit: true, types: [] };
  for (const kind of ['${configDir}', 'a package in extends', 'an array in extends', 'comments and a BOM']) {
    const { 'tsconfig.json': config, ...rest } = CONFIGS[kind];
    writeFiles(project, {
      ...rest,
      'parent.json': config,
      'tsconfig.json': options(own, { extends: './parent.json', include: ['src/rate.ts'] }),
      'package.json': { type: 'module', scripts: { typecheck: 'tsc --noEmit' } },
    });
    const { text } = await checked.call('run_project_checks', { checks: ['typecheck'] });
    expect(text).toMatch(/^PASS/);
    const gaps = /^not type-checked: (.*)/m.exec(text)[1].split(', ');
    expect(gaps).toContain('backup/');
    expect(gaps).not.toContain('code/');
  }

  writeFiles(project, CONFIGS['a circle']);
  const { text } = await checked.call('run_project_checks', { checks: ['typecheck'] });
  expect(text).toMatch(/^FAIL[^]*Circularity/);
  expect(text).not.toContain('not type-checked');
});
