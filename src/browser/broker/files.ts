import { homedir } from 'node:os';
import path from 'node:path';

export interface BrokerFiles {
  folder: string;
  /** Readable by the user alone. Whoever can read it may act as an agent. */
  token: string;
  log: string;
}

/** Under the home folder, which every server of one user agrees on, whatever variables its client passes on. */
export function brokerFiles(port: number, folder = path.join(homedir(), '.local/state/web-dev-mcp')): BrokerFiles {
  const base = path.resolve(folder, `broker-${port}`);
  return { folder: path.dirname(base), token: `${base}.token`, log: `${base}.log` };
}
