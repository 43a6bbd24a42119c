import path from 'node:path';
import { distFile } from '../../core/dist.ts';
import type { Probe } from '../../project/abilities/probe.ts';

/** Python runs the first `sitecustomize` on its path. Ours then takes itself off the path, and runs the user's. */
const probe: Probe = (command) => {
  const { PYTHONPATH: own } = { ...process.env, ...command.env };
  const PYTHONPATH = [distFile('scripts/python_probe'), own].filter(Boolean).join(path.delimiter);
  return { ...command, env: { ...command.env, PYTHONPATH } };
};

export default probe;
