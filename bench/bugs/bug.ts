import type { Files } from '../../test/support/files.ts';

export type Trigger =
  | 'load'
  | 'overflow'
  | { click: string }
  /** Replaces this text, in the bug's file, with the bug's code. */
  | { replace: string };

export interface Bug {
  title: string;
  page: string;
  trigger: Trigger;
  /** The true place: the first line of this file that holds this code. */
  file: string;
  code: string;
}

export interface BuggyApp {
  name: string;
  /** The folder of an installed app, as its official generator makes it. */
  base(): Promise<string>;
  files(): Promise<Files> | Files;
  bugs: Bug[];
}
