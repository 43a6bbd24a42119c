import { randomUUID } from 'node:crypto';
import type { App } from '../../core/app.ts';
import { commandText, type Command, type Remote } from '../../core/runner/command.ts';
import type { Container } from './container.ts';
import { Engine } from './engine.ts';

export interface ExecOptions {
  workdir?: string;
  user?: string;
  env?: Command['env'];
  rewrite?: Remote['rewrite'];
  collect?: Remote['collect'];
}

/** Ends each process whose environment holds the line given as the first argument. */
const END_MARKED = `marked() { for p in /proc/[0-9]*; do tr '\\0' '\\n' <$p/environ | grep -qx "$1" && echo \${p#/proc/}; done; }
kill $(marked "$1") && sleep 1 && kill -9 $(marked "$1")`;

/** A command that runs `words` in a container. */
export function commandIn(app: App, container: Container, words: string[], options: ExecOptions = {}): Command {
  const engine = app.use(Engine);
  const { workdir, user, env = {}, rewrite = String, collect } = options;
  const [program = '', ...args] = words;
  // Ending `docker exec` leaves what it started, so that is found again by a variable.
  const mark = `WEB_DEV_MCP_EXEC=${randomUUID()}`;
  const entries = Object.entries(env);
  const variables = [mark, ...entries.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))];
  const removals = entries.flatMap(([name, value]) => (value === undefined ? ['-u', name] : []));
  const unsetting = removals.length > 0 ? ['env', ...removals] : [];
  const asUser = user ? [`--user=${user}`] : [];
  const flags = [...asUser, ...(workdir ? [`--workdir=${workdir}`] : []), ...variables.map((one) => `--env=${one}`)];
  return {
    ...engine.command(['exec', '--interactive', ...flags, container.containerId, ...unsetting, ...words]),
    label: commandText({ program, args }),
    remote: {
      container: container.service ?? container.name,
      rewrite,
      collect,
      abort: [engine.program, 'exec', ...asUser, container.containerId, 'sh', '-c', END_MARKED, 'sh', mark],
    },
  };
}
