import type { Runner } from './runner.ts';

const manifest = (scripts: object, more: object = {}) => ({ 'package.json': { name: 'app', scripts, ...more } });
const dependingOn = (name: string) => manifest({}, { devDependencies: { [name]: '*' } });

const suite = (head: string, assertion: string) =>
  `${head}\ntest('is fine', () => {});\ntest('adds tax', () => {\n  ${assertion};\n});\n`;
const expecting = (head: string, total: number) => suite(head, `expect(${total}).toBe(220)`);
const asserting = (total: number) =>
  suite("const test = require('node:test'), assert = require('node:assert');", `assert.strictEqual(${total}, 220)`);
const wrongTotal = { line: 4, test: 'adds tax', expected: '220', actual: '210' };

const VITEST = "import { expect, test } from 'vitest';";
const PLAYWRIGHT = "const { expect, test } = require('@playwright/test');";
const TSCONFIG = {
  compilerOptions: { strict: true, types: [], skipLibCheck: true, lib: ['es2020'] },
  include: ['src'],
};
const vueFile = (value: string) =>
  `<script setup lang="ts">\nconst n: number = ${value};\n</script>\n<template>{{ n }}</template>\n`;

export const JAVASCRIPT_RUNNERS: Runner[] = [
  {
    name: 'Vitest',
    kind: 'test',
    passing: {
      ...manifest({ test: 'vitest --config unit.config.mjs' }),
      'unit.config.mjs': "export default { test: { include: ['src/*.check.js'] } };",
      'src/tax.check.js': expecting(VITEST, 220),
    },
    failing: { 'src/tax.check.js': expecting(VITEST, 210) },
    finds: { file: 'src/tax.check.js', ...wrongTotal },
    filter: 'fine|other',
    crashing: { 'unit.config.mjs': "throw new Error('no database');" },
    explains: /no database/,
  },
  {
    name: 'Jest',
    kind: 'test',
    passing: { ...manifest({ test: 'jest --watchAll' }), 'src/tax.test.js': expecting('', 220) },
    failing: { 'src/tax.test.js': expecting('', 210) },
    finds: { file: 'src/tax.test.js', ...wrongTotal },
    filter: 'fine',
    crashing: { 'src/tax.test.js': '\nconst = 1;\n' },
    explains: /src\/tax.test.js:2.*Unexpected token/,
  },
  {
    name: 'Playwright Test',
    kind: 'test',
    passing: {
      ...dependingOn('@playwright/test'),
      'playwright.config.js': "module.exports = { testDir: 'e2e', reporter: 'html' };",
      'e2e/tax.spec.js': expecting(PLAYWRIGHT, 220),
    },
    failing: { 'e2e/tax.spec.js': expecting(PLAYWRIGHT, 210) },
    finds: { file: 'e2e/tax.spec.js', ...wrongTotal },
    filter: 'fine',
    crashing: { 'e2e/tax.spec.js': "\nrequire('./gone');\n" },
    explains: /e2e\/tax.spec.js:2.*Cannot find module '.\/gone'/,
  },
  {
    name: 'node:test',
    kind: 'test',
    passing: { ...manifest({ test: 'node --test test/*.test.js' }), 'test/tax.test.js': asserting(220) },
    failing: { 'test/tax.test.js': asserting(210) },
    finds: { file: 'test/tax.test.js', ...wrongTotal },
    filter: 'fine',
    crashing: { 'test/tax.test.js': '\nconst = 1;\n' },
    explains: /test\/tax.test.js:2.*SyntaxError/,
  },
  {
    name: 'ESLint',
    kind: 'lint',
    passing: {
      ...manifest({ lint: 'eslint src --fix --max-warnings 0' }),
      'eslint.config.js': "module.exports = [{ rules: { 'no-var': 'warn' } }];",
      'src/a.js': 'export const a = 1;\n',
    },
    failing: { 'src/a.js': '\nvar a = 1;\nexport { a };\n' },
    finds: { file: 'src/a.js', line: 2, code: 'no-var' },
    fixable: true,
    crashing: { 'eslint.config.js': "require('eslint-plugin-gone');" },
    explains: /Cannot find module 'eslint-plugin-gone'/,
  },
  {
    name: 'oxlint',
    kind: 'lint',
    passing: {
      ...manifest({ lint: 'oxlint src' }),
      '.oxlintrc.json': { rules: { 'no-var': 'error' } },
      'src/a.js': 'export const a = 1;\n',
    },
    failing: { 'src/a.js': '\nvar a = 1;\nexport { a };\n' },
    finds: { file: 'src/a.js', line: 2, code: 'no-var' },
    fixable: true,
    crashing: { '.oxlintrc.json': '{ "rules": ' },
    explains: /Failed to parse/,
  },
  {
    name: 'Biome',
    kind: 'lint',
    passing: {
      ...manifest({ lint: 'biome check --write src' }),
      'biome.json': '{}',
      'src/a.js': 'export const a = 1;\n',
    },
    failing: { 'src/a.js': 'export const a = 1;\ndebugger;\n' },
    finds: { file: 'src/a.js', line: 2, code: 'lint/suspicious/noDebugger' },
    crashing: { 'biome.json': '{ "unheardOf": 1 }' },
    explains: /unheardOf/,
  },
  {
    name: 'Biome format',
    kind: 'format',
    passing: {
      'package.json': '{}\n',
      'biome.json': '{\n\t"files": { "includes": ["src/**"] }\n}\n',
      'src/a.js': 'export const a = 1;\n',
    },
    failing: { 'src/a.js': 'export const   a = 1\n' },
    finds: { file: 'src/a.js' },
    fixable: true,
    crashing: { 'src/a.js': '\nconst = 1;\n' },
    explains: /src\/a.js:2/,
  },
  {
    name: 'Prettier',
    kind: 'format',
    passing: { ...manifest({ format: 'prettier --write src' }), 'src/a b.js': 'export const a = 1;\n' },
    failing: { 'src/a b.js': 'export const   a = 1\n' },
    finds: { file: 'src/a b.js' },
    fixable: true,
    crashing: { 'src/a b.js': '\nconst = 1;\n' },
    explains: /src\/a b.js:2.*Unexpected token/,
  },
  {
    name: 'tsc',
    kind: 'typecheck',
    passing: {
      ...manifest({ typecheck: 'tsc' }),
      'tsconfig.json': TSCONFIG,
      'src/(shop)/a.ts': 'export const a = 1;\n',
    },
    failing: { 'src/(shop)/a.ts': '\nexport const a: string = 1;\n' },
    finds: { file: 'src/(shop)/a.ts', line: 2, column: 14, code: 'TS2322' },
    crashing: { 'tsconfig.json': { ...TSCONFIG, extends: './gone.json' } },
    explains: /TS5083 Cannot read file/,
  },
  {
    name: 'vue-tsc',
    kind: 'typecheck',
    passing: {
      ...dependingOn('vue-tsc'),
      'tsconfig.json': { compilerOptions: { ...TSCONFIG.compilerOptions, module: 'preserve' }, include: ['src/*.vue'] },
      'src/App.vue': vueFile('1'),
    },
    failing: { 'src/App.vue': vueFile("'one'") },
    finds: { file: 'src/App.vue', line: 2, code: 'TS2322' },
    crashing: { 'tsconfig.json': { include: ['nothing'] } },
    explains: /No inputs were found/,
  },
  {
    name: 'Vite',
    kind: 'build',
    passing: {
      ...manifest({ build: 'vite build' }),
      'index.html': '<script type="module" src="/src/main.ts"></script>',
      'vite.config.mjs': 'export default {};',
      'src/main.ts': 'console.log(1);\n',
    },
    failing: { 'src/main.ts': '\nconst = 1;\n' },
    finds: { file: 'src/main.ts', line: 2 },
    crashing: { 'src/main.ts': "\nimport './gone.ts';\n" },
    explains: /src\/main.ts:2.*gone.ts/,
  },
];
