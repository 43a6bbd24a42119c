import path from 'node:path';
import { makeProject } from './projects.ts';

/** Variables for a server that is killed as it is about to call this method of `fs` on a path that holds `part`. */
export function killedAt(method: string, part: string) {
  const hook = `
    const fs = require('node:fs');
    for (const [owner, name] of [[fs, '${method}Sync'], [fs.promises, '${method}']]) {
      const real = owner[name];
      owner[name] = (...args) => {
        if (args.some((arg) => String(arg).includes(${JSON.stringify(part)}))) process.kill(process.pid, 'SIGKILL');
        return real(...args);
      };
    }
    require('node:module').syncBuiltinESMExports();`;
  return { NODE_OPTIONS: `--require ${JSON.stringify(path.join(makeProject({ 'hook.cjs': hook }), 'hook.cjs'))}` };
}
