import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import type { FileKind } from '../../core/file-kinds.ts';
import type { Frame } from '../../core/frame.ts';
import type { Command } from '../../core/runner/command.ts';
import type { NodePackageManager } from '../package-manager.ts';
import type { Package, Script } from '../package.ts';

export const CHECK_KINDS = ['test', 'lint', 'typecheck', 'build', 'format'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** What a failed test adds to a diagnostic. */
export interface TestFacts {
  /** The test's full name. */
  test?: string;
  expected?: string;
  actual?: string;
  /** A few more lines: a diff, or the rest of the message. */
  detail?: string;
}

/** A problem as a tool reports it. Paths are absolute, or relative to the command's folder; the pipeline maps them. */
export interface Finding extends Partial<Place>, TestFacts {
  message: string;
  /** Default: `error`. */
  severity?: 'error' | 'warning';
  code?: string;
  /** A stack trace, nearest frame first. The first frame in the user's source wins over `file` and `line`. */
  frames?: Frame[];
}

export interface Findings {
  findings: Finding[];
  /** Required of a test runner: without it, or with none run, the check does not pass. */
  tests?: TestCounts;
  /** Shown at the end of the reply. */
  notes?: string[];
}

/** What the last command that ran left behind. */
export interface Outcome {
  ok: boolean;
  /** The end of both streams, without colours. */
  output: string;
  /** All of stdout, if the plan has `readsStdout`. */
  stdout: string;
  /** The content of `reportFile`; empty if it was not written. */
  report: string;
}

export interface CheckOptions {
  filter?: string;
  fix?: boolean;
  production?: boolean;
  packageManager?: NodePackageManager;
}

/** One simple command of a script. */
export interface ScriptCall {
  program: string;
  args: string[];
  env: Record<string, string>;
  /** The arguments that a shell would expand. */
  globs: string[];
}

/** How a script calls a checker. */
export interface Invocation extends ScriptCall {
  script: Script;
  /** `alone`: it is the whole script. `last`: it ends one that prepares for it. `part`: it runs without the script. */
  position: 'alone' | 'last' | 'part';
}

export interface CheckContext extends CheckOptions {
  app: App;
  pkg: Package;
  /** Files and folders that exist, relative to the package. Empty means everything. */
  files: string[];
  /** An absolute path inside the workspace for the tool's report. The pipeline reads and removes it. */
  reportFile: string;
  /** How one of the project's scripts calls this tool, if one does. `launch` honours it. */
  invocation?: Invocation;
}

export interface Plan {
  /** Shown in the reply: `tsc -b`. Default: the checker's name. */
  label?: string;
  /** Run in order, until one fails. */
  commands: Command[];
  readsStdout?: boolean;
  /** When it is absent, or finds no error in a failed run, the output is searched for `file:line`. */
  read?(outcome: Outcome): Findings | Promise<Findings>;
  /** What would happen, if that needs `confirm: true`: `install without dev packages`. */
  confirm?: string;
  /** Shown once it has run, such as how to undo it. */
  notes?: string[];
  /** The tsconfig that it checks, as an absolute path, so that the reply can say what none covers. */
  tsconfig?: { file: string; references: boolean };
  /** The ending of the components whose types it checks too. */
  components?: string;
}

/** One runner, linter, type checker, formatter or build. */
export interface Checker {
  name: string;
  kind: CheckKind;
  /** The name of its Ecosystem. In a package with two halves, `npm` is the front end and any other the back end. */
  ecosystem: string;
  /** Which of the caller's `files` it takes. Folders always pass. Default: all. */
  extensions?: RegExp | FileKind[];
  /** Matches a command of a script that calls it, from the program's name on: `/^vitest\b/`. */
  invokedBy?: RegExp;
  /** Whether the package is set up for it. */
  applies(pkg: Package): boolean;
  /** Those that it stands in for where it applies, as a framework's wrapper does for the tool inside. */
  replaces?: Checker[];
  /** Whether a test file is its alone, by that file's text. Such a checker yields to any other that applies. */
  claims?(source: string): boolean;
  /** May throw a ToolError, which fails this check and no other. */
  plan(context: CheckContext): Plan | Promise<Plan>;
}
