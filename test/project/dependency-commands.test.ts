import { expect, test } from 'vitest';
import { Project } from '../../src/project/project.ts';
import { appAt } from '../support/app.ts';
import { makeProject } from '../support/projects.ts';

function commandsIn(files, change) {
  const pkg = appAt(makeProject(files)).use(Project).owning('.');
  return pkg.ecosystems[0].changeDependencies(pkg, change).map(({ program, args }) => [program, ...args].join(' '));
}

test.each([
  ['yarn add -W ms', { 'yarn.lock': '# yarn lockfile v1\n' }],
  ['yarn add ms', { 'yarn.lock': '__metadata:\n  version: 8\n' }],
])("at a workspace's root, only Yarn 1 is told that the root is meant: %s", (command, files) => {
  expect(commandsIn({ 'package.json': { workspaces: ['apps/*'] }, ...files }, { packages: ['ms'] })).toEqual([command]);
});

test('Composer removes development packages and others in a run each', () => {
  const files = { 'composer.json': { require: { 'acme/a': '*' }, 'require-dev': { 'acme/b': '*' } } };
  expect(commandsIn(files, { packages: ['acme/a', 'acme/b'], remove: true })).toEqual([
    'composer remove --no-interaction --no-progress acme/a',
    'composer remove --no-interaction --no-progress --dev acme/b',
  ]);
});
