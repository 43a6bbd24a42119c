import path from 'node:path';
import { distFile } from '../../core/dist.ts';
import { commandText, type Command } from '../../core/runner/command.ts';
import type { Probe } from '../../project/abilities/probe.ts';

const PARTS = 'WEB_DEV_MCP_PHP_PARTS';
const TAKES_VALUE = /^-[cdStz]$/;

/** Where the router script is among the arguments of `php -S`. */
function routerIndex({ program, args }: Command): number {
  if (!/^php[\d.]*(?:\.exe)?$/.test(path.basename(program))) return -1;
  const script = args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
  return script > 0 && args.slice(0, script).includes('-S') && !args.includes('-n') ? script : -1;
}

/** `part` is the framework's class in the probe. Every PHP that the command starts reads scripts/probe.ini. */
export function phpProbe(part: string): Probe {
  return (command) => {
    const given = { ...process.env, ...command.env };
    const prepend = distFile('scripts/probe_prepend.php');
    // An empty entry stands for PHP's own folder, and an empty list for none.
    const scanned = given.PHP_INI_SCAN_DIR === '' ? [] : (given.PHP_INI_SCAN_DIR ?? '').split(path.delimiter);
    const env = {
      ...command.env,
      PHP_INI_SCAN_DIR: [...new Set([...scanned, path.dirname(prepend)])].join(path.delimiter),
      WEB_DEV_MCP_PHP_PREPEND: prepend,
      [PARTS]: [command.env?.[PARTS] ?? [], part].flat().join(),
    };
    const index = command.env?.[PARTS] ? -1 : routerIndex(command);
    if (index < 0) return { ...command, env };
    return {
      ...command,
      label: command.label ?? commandText(command),
      args: command.args.with(index, distFile('scripts/probe_router.php')),
      env: { ...env, WEB_DEV_MCP_PHP_ROUTER: command.args[index] },
    };
  };
}
