import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;
/** These need more than Node, git and a browser. */
const STACK_TESTS = 'test/**/*.stack.test.ts';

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
      project('main', 2 * MINUTE, { include: ['test/**/*.test.ts'], exclude: [STACK_TESTS] }),
      project('stacks', 5 * MINUTE, { include: [STACK_TESTS] }),
    ],
  },
});
