import { isObject } from '../core/json.ts';
import type { Dispatcher } from '../toolkit/dispatcher.ts';
import type { CallContext, Reply } from '../toolkit/reply.ts';
import { EXIT, print } from './terminal.ts';

/** A reply for a shell. It has no images: its text and data name the saved files. */
export interface ShellReply extends Omit<Reply, 'images'> {
  /** The call outlasted its budget and goes on as a job. */
  stillRunning?: boolean;
}

export interface ShellCall {
  tool: string;
  args: unknown;
  /** Wait past the call budget, as a shell expects of a command. */
  toTheEnd: boolean;
}

const SHELL = { id: 'shell' };

/** Calls a tool through the dispatcher. The shell offers no sampling, so the outcome is always a reply. */
export async function callFromShell(
  dispatcher: Dispatcher,
  { tool, args, toTheEnd }: ShellCall,
  signal: AbortSignal,
  progress: (message: string) => void,
): Promise<ShellReply> {
  const masked = (message: string): string => dispatcher.host.app().redactor.masker().text(message);
  const context: CallContext = { caller: SHELL, signal, progress: (message) => progress(masked(message)) };
  let reply = (await dispatcher.call(tool, args, context)) as Reply;
  for (;;) {
    const { text, data, isError } = reply;
    // A job's own log names it too, so only the dispatcher's bare notice counts.
    const isNotice = isObject(data) && data.status === 'running' && Object.keys(data).length === 2;
    const processId = isNotice ? String(data.processId) : '';
    const slowCall = dispatcher.slowCall(processId);
    if (!slowCall) return { text, data, isError };
    if (!toTheEnd) return { text, data, stillRunning: true };
    if (signal.aborted) {
      slowCall.cancel();
      return { text: `${tool} was cancelled.`, isError: true };
    }
    reply = (await dispatcher.call('get_process_logs', { processId, wait: true }, context)) as Reply;
  }
}

/** Prints a reply, and gives the exit code that it stands for. */
export async function printReply({ text, data, isError, stillRunning }: ShellReply, asJson: boolean): Promise<number> {
  if (asJson) await print(JSON.stringify({ ...(data ?? (!isError && { text })), ...(isError && { error: text }) }));
  else await print(text, isError ? process.stderr : process.stdout);
  if (stillRunning) return EXIT.stillRunning;
  return isError || /^FAIL\b/.test(text) ? EXIT.failed : EXIT.ok;
}
