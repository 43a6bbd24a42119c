import path from 'node:path';
import type { Command } from '../../core/runner/command.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import type { Package } from '../../project/package.ts';
import { phpCommand } from '../../project/php/php.ts';

const DAY_MS = 86_400_000;

/** PHP's own line, printed once it has the port, or a console's version of it. One that comes before the bind is no use. */
export const PHP_ANNOUNCEMENT = /(?:Development Server \(|Server running on \[)(https?:\/\/[^\s)\]]+)/;

interface ServerOptions {
  port: number;
  /** The framework's router script, absolute or relative to the package. */
  router: string;
  env?: Command['env'];
}

/**
 * What a console's `serve` command runs. Started directly it keeps to its port, and can be told to notice an edit
 * at once: OPcache would go on serving the old code for two seconds.
 */
export function builtInServer(pkg: Package, { port, router, env }: ServerOptions): Command {
  const options = ['opcache.revalidate_freq=0', 'log_errors=1'];
  const args = [
    ...options.flatMap((setting) => ['-d', setting]),
    '-S',
    `127.0.0.1:${port}`,
    path.isAbsolute(router) ? router : `../${router}`,
  ];
  return { ...phpCommand(pkg, args, env), cwd: pkg.workspace.resolve('public', pkg.dir) };
}

/** Logs named by the date in the app's own time zone: every date that can be while a server runs. */
export function dailyLogs(pkg: Package, stem: string): WorkspacePath[] {
  const dates = [-0.5, 0, 0.6, 1.1].map((days) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10));
  return [...new Set(dates)].flatMap((date) => pkg.workspace.find(`${stem}-${date}.log`, pkg.dir) ?? []);
}
