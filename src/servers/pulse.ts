import { connect } from 'node:net';
import type { Diagnostic } from '../core/diagnostic.ts';
import { localConnection, portOf } from '../core/local-http.ts';
import type { Job } from '../core/runner/job.ts';
import { within } from '../core/waiting.ts';
import type { ServicePlan } from '../project/abilities/dev-server.ts';

const PATIENCE_MS = 5000;
/** For the close of a server that has just come back to reach us. */
const GRACE_MS = 200;

/**
 * Opens a connection and ends it without a byte. The system accepts it for a server that hangs too, but only one that
 * runs closes its own end. No request is made, so none of the app's code runs.
 */
function knock(url: string): Promise<void> {
  return new Promise((resolve) => {
    const { hostname } = new URL(url);
    const { lookup } = localConnection(hostname);
    const socket = connect({ host: hostname.replace(/^\[|\]$/g, ''), port: portOf(url), lookup });
    // A port that refuses is no hang.
    socket.on('error', () => resolve()).on('close', () => resolve());
    socket.unref().resume().end();
  });
}

/** Tells whether a server still attends to its ports. */
export class Pulse {
  private readonly waiting = new Map<string, { since: number; answer: Promise<unknown> }>();

  constructor(private readonly urls: string[]) {}

  /** As last found. It clears by itself when the server comes back. */
  get isSilent(): boolean {
    return [...this.waiting.values()].some(({ since }) => Date.now() - since >= PATIENCE_MS);
  }

  /** Takes a moment for a healthy server, and waits only once for one that hangs. */
  async silentUrl(): Promise<string | undefined> {
    const waits = this.urls.map((url) => {
      const { since, answer } = this.waiting.get(url) ?? {
        since: Date.now(),
        answer: knock(url).then(() => this.waiting.delete(url)),
      };
      this.waiting.set(url, { since, answer });
      return within(Math.max(0, since + PATIENCE_MS - Date.now()) + GRACE_MS, answer);
    });
    const answers = await Promise.all(waits);
    return this.urls.find((_, index) => !answers[index]);
  }
}

export function silence(server: { plan: ServicePlan; job: Job; attached: boolean }, url: string): Diagnostic {
  const next = server.attached
    ? 'the user must restart it'
    : `restart it: proc {action: "restart", processId: "${server.job.id}"}`;
  const message = `${server.plan.name} does not answer at ${url}: it is busy, paused or in an endless loop. If that lasts, ${next}`;
  return { source: 'server', severity: 'error', message };
}
