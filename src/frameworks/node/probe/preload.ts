// Every Node process of a dev server loads this, package managers and compilers too. It rests until one serves HTTP.
import { Server } from 'node:net';
// Before the app can replace the clock.
import './clock.ts';
import { probeFlag, settingsIn, splitOptions } from './options.ts';
import { before, safely } from './patch.ts';
import { setTriggers } from './triggers.ts';

const options = process.env.NODE_OPTIONS ?? '';
const settings = safely(() => settingsIn([options, ...process.execArgv].join(' ')));

/** Next rewrites the options for its server, and garbles a repeated `--require`. So it is shown only ours. */
function foldPreloads(folder: string, folded: string[]): void {
  const { preloads, rest } = splitOptions(options);
  if (preloads.length === 0 || !/[\\/]\.?bin[\\/]next$/.test(process.argv[1] ?? '')) return;
  process.env.NODE_OPTIONS = [probeFlag(__filename, { folder, preloads: [...folded, ...preloads] }), ...rest].join(' ');
}

if (settings) {
  const { folder, preloads = [] } = settings;
  safely(() => foldPreloads(folder, preloads));
  safely(setTriggers);
  before<Server>(Server.prototype, 'listen', (server) => {
    if ('httpAllowHalfOpen' in server || 'updateSettings' in server)
      (require('./awake.ts') as typeof import('./awake.ts')).observe(server, folder);
  });
  if (preloads.length > 0) {
    const { createRequire } = require('node:module') as typeof import('node:module');
    for (const name of preloads) createRequire(`${process.cwd()}/`)(name);
  }
}
