import type { Server } from 'node:net';
import { followThrows } from './caught/follow.ts';
import { isAwake, openChannel } from './channel.ts';
import { watchUncaught } from './exceptions.ts';
import { watchNitro } from './libraries/nitro.ts';
import { watchTanStackStart } from './libraries/tanstack-start.ts';
import { watchConsole, watchOutput } from './logs.ts';
import { tellEarlyFacts } from './once.ts';
import { watchHttpCalls } from './outgoing/http.ts';
import { watchUndici } from './outgoing/undici.ts';
import { watchNodeSqlite } from './sql/sqlite.ts';
import { watchPrisma } from './sql/prisma.ts';
import { safely } from './patch.ts';
import { watchRequests } from './requests.ts';
import { traceOnOrder } from './trace/orders.ts';

/** Each is started once, when the first server listens. One that fails leaves the others at work. */
const PARTS: (() => void)[] = [
  tellEarlyFacts,
  watchUncaught,
  watchConsole,
  watchOutput,
  watchTanStackStart,
  watchHttpCalls,
  watchUndici,
  watchNodeSqlite,
  watchPrisma,
  followThrows,
  traceOnOrder,
];

export function observe(server: Server, folder: string): void {
  watchRequests(server);
  safely(() => watchNitro(server));
  if (isAwake()) return;
  openChannel(folder);
  for (const start of PARTS) safely(start);
}
