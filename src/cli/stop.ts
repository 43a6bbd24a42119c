import { readLaunch } from '../core/settings/launch.ts';
import { addressOf, workspaceOf } from './background/address.ts';
import { ask, connectTo } from './background/client.ts';
import { printReply } from './shell-call.ts';
import { showProgress } from './terminal.ts';

/** Returns once all that the background server started has ended. */
export async function run(args: string[]): Promise<number> {
  const root = workspaceOf(readLaunch(args, process.env, process.cwd()));
  const socket = await connectTo(addressOf(root));
  if (!socket) return printReply({ text: `No background server is running for ${root}.` }, false);
  showProgress('stopping');
  return printReply(await ask(socket, { kind: 'stop' }, showProgress), false);
}
