import type { TraceMap } from '@jridgewell/trace-mapping';
import type { App } from '../../core/app.ts';
import type { Frame } from '../../core/frame.ts';
import type { LogFormat } from './log-format.ts';

/** Code as it ran, with its source map if it has one. */
export interface Script {
  text: string;
  readonly map?: TraceMap;
}

export interface ModuleSearch {
  app: App;
  /** The absolute folders of the packages that may have built it. */
  packages(): string[];
  side: 'browser' | 'server';
}

/** How to read a framework's errors. These hold in every project, since one script can start anything. */
export interface ErrorFacts {
  /** Tried in the order of the frameworks, before the languages' own. */
  logFormats?: LogFormat[];
  /** Words in brackets that begin its log lines, and so are no task runner's prefix. */
  logTags?: string[];
  /** A frame in the terms of the project's source, such as a template for its compiled copy. */
  inSource?(frame: Frame): Frame;
  /** Files in which every trace ends, and which tell nothing as a caller. */
  entryPoints?: RegExp;
  /** Names of functions that its compiler makes up. */
  generatedNames?: RegExp;
  /** A location without what it has wrapped around the path or URL. */
  plainLocation?(location: string): string;
  /** What its dev server compiles on request. Asking again must run none of the app's code. */
  compiledUrls?: RegExp;
  /** Where its dev server serves code of its own. */
  libraryUrls?: RegExp;
  /** Whether this URL's script changes while a page runs it, and so must be read as the page loads it. */
  changesInPlace?(url: string): boolean;
  /** For a frame in a module that is no file or URL of its own: the script with its map, and the line there. */
  moduleAt?(frame: Frame, search: ModuleSearch): Promise<{ script?: Script; line?: number } | undefined>;
}
