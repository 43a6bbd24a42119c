import { distFile } from '../../core/dist.ts';
import type { Probe } from '../../project/abilities/probe.ts';
import { probeFlag, requireFlag, splitOptions } from './probe/options.ts';

const attach: Probe = (command, { folder }) => {
  // In a container our script is not there, and Node does not start without its preload.
  if (command.remote) return command;
  const { preloads, rest } = splitOptions({ ...process.env, ...command.env }.NODE_OPTIONS ?? '');
  const flags = [probeFlag(distFile('node-probe.cjs'), { folder }), ...preloads.map(requireFlag), ...rest];
  return { ...command, env: { ...command.env, NODE_OPTIONS: flags.join(' ') } };
};

export default attach;
