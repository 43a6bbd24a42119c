import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;
/** These need more than Node, git and a browser. */
const STACK_TESTS = 'test/**/*.stack.test.ts';
/** These repeat a stack's tests on its older versions, and would take `.ci/run` past its hour. */
const VERSION_TESTS = 'test/**/*.versions.test.ts';
/** These have cases in `slowVariant`, for the same reason. */
const WITH_SLOW_VARIANTS = [
  'test/browser/caught/compiled.stack.test.ts',
  'test/browser/inspection/inspection.stack.test.ts',
  'test/browser/trace/next.stack.test.ts',
  'test/cli/packaging.stack.test.ts',
  'test/frameworks/next/next.stack.test.ts',
];

// The deadlines only catch hangs; speed is the benchmark's business.
const project = (name, deadline, files) => ({
  test: {
    name,
    ...files,
    testTimeout: deadline,
    hookTimeout: 3 * deadline,
    expect: { poll: { timeout: MINUTE / 2 } },
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: 'test/support/state-home.ts',
    projects: [
      project('main', 2 * MINUTE, { include: ['test/**/*.test.ts'], exclude: [STACK_TESTS, VERSION_TESTS] }),
      project('stacks', 5 * MINUTE, { include: [STACK_TESTS] }),
      project('versions', 5 * MINUTE, { include: [VERSION_TESTS, ...WITH_SLOW_VARIANTS], env: { ALL_VARIANTS: '1' } }),
    ],
  },
});
