import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import type { HttpReply } from '../../core/local-http.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Job } from '../../core/runner/job.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import type { Framework } from '../framework.ts';
import type { Package } from '../package.ts';
import type { BuildCheck } from './build-check.ts';
import type { LogFormat, LoggedError } from './log-format.ts';

/** How to start one server. */
export interface ServicePlan {
  /** Short, and shown before its errors: `api`. */
  name: string;
  pkg: Package;
  /** The script behind it, if one is. */
  script?: string;
  /** The stacks whose servers it starts. The first one's URL is the service's. */
  stacks: Framework[];
  /** For a monorepo's root script: the servers of the members, which it is expected to start. */
  parts?: ServicePlan[];
  /** The port it must have, from the config file. */
  port?: number;
  /** For a server that cannot choose a port itself: it is given the first free one from here. */
  usualPort?: number;
  /** For a server that the user has started through `exec`: their command, and when. */
  typed?: { text: string; startedAt: number };
  /** Without a port, the project's own choice applies. */
  command: (port: number | undefined) => Command;
  /** For a server that is no process of ours, such as a container: starts it in place of `command`. */
  launch?: (request: { port?: number; timeoutMs: number }, call: Call) => Promise<Launched>;
}

export interface Launched {
  /** Holds its output, ends with it, and stops it. */
  job: Job;
  url: string;
  /** Its answer to a first request. */
  status: number;
  /** The user had it running. */
  attached: boolean;
  /** The folder that it shares with its probe, if it has one. */
  probeFolder?: string;
}

/** A server that is up. */
export interface LiveServer {
  url: string;
  pkg: Package;
  job: Job;
  /** Traces one of its errors to the source. */
  diagnose(error: LoggedError): Promise<Diagnostic>;
}

/** What a framework knows about its dev server. Every part is optional. */
export interface DevServerFacts {
  /** Matches the text of a script that starts this server. */
  startedBy?: RegExp;
  /** Plans the server when no script starts it, or when the framework always has its own way. */
  plan?(pkg: Package): Omit<ServicePlan, 'pkg' | 'stacks'> | undefined;
  /** The stacks whose server it wraps, which therefore need none of their own. */
  wraps?: string[];
  /** Arguments that put it on a port, for a script that ends in its command. `PORT` is always set as well. */
  portArgs?(port: number): string[];
  /** Variables without which it cannot be run as a job of ours. */
  env?: Record<string, string>;
  /** Finds the URL in its output, as the first group. */
  announcement?: RegExp;
  /** The path below which the app is served, if any, for a server whose address is known without it. */
  basePath?(pkg: Package, url: string): Promise<string | undefined>;
  /** A server that is running already, as its lock file tells. */
  running?(pkg: Package): { pid: number; url: string } | undefined;
  /** It serves the pages to open, although it is a backend: Laravel does, beside its Vite. */
  servesPages?(pkg: Package): boolean;
  /** Whether this reply is only the page that it shows while it starts. */
  isStarting?(reply: HttpReply): boolean;
  /** Files where the app logs its exceptions. They are followed while the server runs, and need not exist yet. */
  logFiles?(pkg: Package, attached: boolean): WorkspacePath[];
  /** How its compiler words errors, where those words could mean something else in another server's log. */
  logFormats?: LogFormat[];
  /** Its server is PHP's, which runs in the project's containers if it has any. */
  isPhp?: boolean;
  /** It compiles a route at its first request, which takes long. */
  compilesOnRequest?: boolean;
  /** It goes on running the old code after an edit, unless a watcher restarts it. */
  needsRestart?: boolean;
  /** Matches the text of an entry file that loads the app anew after an edit, and so needs no restart. */
  reloadingEntry?: RegExp;
  /** Matches what it prints when the server has died under a watcher that lives on. */
  crash?: RegExp;
  /** Once it has tried to compile one broken route, it fails every page with that route's error. */
  sharesCompileErrors?: boolean;
  /** It has no build: its `buildCheck` only waits for a restart, and its log tells the rest. */
  hasNoBuild?: boolean;
  /** Asks the running server whether the code compiles. */
  buildCheck?(server: LiveServer, app: App): BuildCheck;
}

/** A plan, and those of the members that its script starts. */
export function withParts(plan: ServicePlan): Pick<ServicePlan, 'pkg' | 'stacks'>[] {
  return [plan, ...(plan.parts ?? [])];
}
