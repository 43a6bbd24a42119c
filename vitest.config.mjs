import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

// The deadlines only catch hangs; speed is the benchmark's business.
const project = (name, deadline) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout: deadline,
    hookTimeout: 3 * deadline,
    expect: { poll: { timeout: MINUTE / 2 } },
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: 'test/support/state-home.ts',
    projects: [project('unit', MINUTE), project('e2e', 2 * MINUTE), project('stacks', 5 * MINUTE)],
  },
});
