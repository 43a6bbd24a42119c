import type { Call } from '../../core/call.ts';
import type { Finished } from '../../core/runner/runner.ts';
import type { DeploySetting } from '../../core/settings/docker.ts';
import { clip } from '../../core/text.ts';

export type SettingOf<Target> = DeploySetting & { target: Target };

export interface Delivered {
  ok: boolean;
  /** What happened, in a line. */
  outcome: string;
  url?: string;
  /** Private files that were not sent. */
  leftOut?: string[];
  processId?: string;
  /** The end of what the program printed. */
  output?: string;
}

/** One way of sending a built project to where it runs. */
export interface Delivery {
  /** Completes "this would …". */
  action: string;
  send(call: Call): Promise<Delivered>;
}

const OUTPUT_LINES = 15;

/** How a program's run is reported. `address` finds the deployment's URL in its output. */
export function deliveredBy({ ok, job }: Finished, address?: RegExp): Delivered {
  const output = clip(job.output.tail(OUTPUT_LINES), 3000);
  const url = ok ? address?.exec(job.output.lines().join('\n'))?.[0] : undefined;
  return { ok, url, outcome: `${job.label} ${job.state} (${job.id})`, processId: job.id, output };
}
