import path from 'node:path';
import { distFile } from '../../core/dist.ts';
import type { Probe } from '../../project/abilities/probe.ts';

const ENTRY = 'web_dev_mcp_probe';

/** RUBYOPT has no quoting. RUBYLIB is the second choice, since Ruby would not start under a script that replaces it. */
const probe: Probe = (command) => {
  const { RUBYOPT, RUBYLIB } = { ...process.env, ...command.env };
  const folder = distFile('scripts/ruby_probe');
  const hasSpace = /\s/.test(folder);
  const env = {
    RUBYOPT: [RUBYOPT, `-r${hasSpace ? ENTRY : path.join(folder, ENTRY)}`].filter(Boolean).join(' '),
    ...(hasSpace && { RUBYLIB: [RUBYLIB, folder].filter(Boolean).join(path.delimiter) }),
  };
  return { ...command, env: { ...command.env, ...env } };
};

export default probe;
