import { z } from 'zod';
import { CHECK_KINDS } from '../../project/abilities/checker.ts';
import { NODE_PACKAGE_MANAGERS } from '../../project/package-manager.ts';
import { flag, projectScope, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { Checks } from '../../workflows/checks/checks.ts';
import { runText } from './run-text.ts';

const files = z.array(word).max(1000).optional();

export const testInput = {
  files: files.describe('Test files or folders; for a source file, the tests that import it'),
  filter: word.optional().describe('Only tests whose name matches'),
  ...projectScope,
};

const fixInput = { files, fix: flag.describe('Write the fixes'), ...projectScope };

export const runProjectChecks = defineTool({
  name: 'run_project_checks',
  effect: 'execute',
  listed: true,
  description: 'Run tests, lint and type check (the default), build or format check. Gives each problem at its line.',
  keywords: 'verify validate ci typecheck types typescript tsc mypy phpstan compile errors',
  input: {
    checks: z.array(z.enum(CHECK_KINDS)).optional(),
    files,
    packageManager: z.enum(NODE_PACKAGE_MANAGERS).optional(),
    ...projectScope,
  },
  unlistedInput: ['packageManager', 'target'],
  run: ({ checks, ...request }, app, call) =>
    app.use(Checks).run({ ...request, kinds: checks?.length ? checks : ['test', 'lint', 'typecheck'] }, call),
  text: runText,
});

export const runTests = defineTool({
  name: 'run_tests',
  effect: 'execute',
  description: "Run the project's tests, or some of them. Each failure comes with its line, expected and actual.",
  keywords: 'unit e2e spec suite vitest jest playwright node:test phpunit pest pytest django minitest rspec go cargo',
  input: testInput,
  run: (request, app, call) => app.use(Checks).run({ ...request, kinds: ['test'] }, call),
  text: runText,
});

export const runLint = defineTool({
  name: 'run_lint',
  effect: 'execute',
  description: 'Run the configured linters. Writes only with fix.',
  keywords: 'eslint oxlint biome ruff vet phpcs static analysis autofix',
  input: fixInput,
  run: (request, app, call) => app.use(Checks).run({ ...request, kinds: ['lint'] }, call),
  text: runText,
});

export const runFormat = defineTool({
  name: 'run_format',
  effect: 'execute',
  description: 'List the files that the configured formatter would change, or format them with fix.',
  keywords: 'prettier biome pint php-cs-fixer ruff gofmt rustfmt code style',
  input: fixInput,
  run: (request, app, call) => app.use(Checks).run({ ...request, kinds: ['format'] }, call),
  text: runText,
});

export const buildProject = defineTool({
  name: 'build_project',
  effect: 'execute',
  description: 'Build the project. Gives errors and warnings at their lines.',
  keywords: 'compile bundle production release vite next',
  input: { production: flag.describe('For PHP: install without dev packages and fill the caches'), ...projectScope },
  confirm: (request, app) =>
    request.production ? app.use(Checks).confirmation({ ...request, kinds: ['build'] }) : undefined,
  run: (request, app, call) => app.use(Checks).run({ ...request, kinds: ['build'] }, call),
  text: runText,
});
