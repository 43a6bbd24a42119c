import type { Server } from 'node:net';
import { openChannel } from './channel.ts';
import { safely } from './patch.ts';
import { watchRequests } from './requests.ts';
import { traceOnOrder } from './trace/orders.ts';

/** Each is started once, when the first server listens. One that fails leaves the others at work. */
const PARTS: (() => void)[] = [traceOnOrder];

let isAwake = false;

export function observe(server: Server, folder: string): void {
  watchRequests(server);
  if (isAwake) return;
  isAwake = true;
  openChannel(folder);
  for (const start of PARTS) safely(start);
}
