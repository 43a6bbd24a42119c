import type { Files } from '../../support/projects.ts';

/** A project for one real tool, and two ways to break it. A test runner's project has two tests. */
export interface Runner {
  name: string;
  kind: 'test' | 'lint' | 'typecheck' | 'format' | 'build';
  passing: Files;
  failing: Record<string, string>;
  /** The one diagnostic of the failing project. */
  finds: { file: string; [field: string]: unknown };
  /** Selects the test that still passes in the failing project. */
  filter?: string;
  fixable?: boolean;
  crashing: Files;
  /** What the reply says of the crash. */
  explains: RegExp;
}
