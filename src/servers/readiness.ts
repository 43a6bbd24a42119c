import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../core/call.ts';
import { askServer, isListening, portOf, type HttpReply } from '../core/local-http.ts';
import type { Job } from '../core/runner/job.ts';
import { listenersOfTree, listenersOn, type Listener } from '../core/runner/sockets.ts';
import { duration } from '../core/text.ts';
import { within } from '../core/waiting.ts';
import type { ServicePlan } from '../project/abilities/dev-server.ts';

export interface Ready {
  url: string;
  /** Its answer to a first request. A 500 is up, with errors. */
  status: number;
  /** The process that listens, where the system tells. */
  pid?: number;
  /** Further servers that the same script started. */
  otherUrls: string[];
}

export interface NotReady {
  /** Completes "api …": `exited 1`. */
  failure: string;
  takenPort?: number;
}

const POLL_MS = 40;
const STARTING_POLL_MS = 200;
/** How long a port that nobody announced must be open before it is taken for the server's. */
const UNANNOUNCED_MS = { expected: 15_000, unexpected: 400 };
const SIBLINGS_MS = 10_000;
const ASK_AGAIN_MS = 20_000;
const STALLED_MS = 1500;
const INSPECTOR_PORT = 9229;

const LOCAL_URL = /https?:\/\/(?:(?:[\w-]+\.)*localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d{2,5}[^\s"'),\]]*/g;
const CLAIMED_PORT = /(?:listening|running|started)\b[^\n]{0,40}?(?:port:? |:|on )(\d{4,5})\b/i;
const REFUSED_PORT =
  /(?:EADDRINUSE[^\n]{0,80}:|Port |listen on [^\n]{0,40}:)(\d{2,5})\b(?: is already in use| \(reason: Address|$|\))/m;
/** A watcher (nodemon, tsx, node --watch) stays alive after the server under it has died. */
const WATCHED_CRASH = /^(?:\[\S+\] )?(?:Node\.js v\d|Failed running|Completed running)|app crashed/m;

/** `localhost` reaches either loopback address, and Next blocks its dev resources on other hosts. */
function asLocalhost(url: string): string {
  return withoutRootSlash(url.replace(/\/\/(?:127\.0\.0\.1|0\.0\.0\.0|\[::1?\])/, '//localhost').replace(/\.$/, ''));
}

/** A base path keeps its slash: Vite answers 404 without it. */
export function withoutRootSlash(url: string): string {
  return url.replace(/(?<=\/\/[^/]+)\/$/, '');
}

/** A server may lose a request that comes as it starts, or only be slow. So it is asked again while the first stands. */
async function askUntil(url: string, deadline: number, given?: AbortSignal): Promise<HttpReply | undefined> {
  const answered = new AbortController();
  const signal = AbortSignal.any([answered.signal, ...(given ? [given] : [])]);
  const asked: Promise<[HttpReply | undefined]>[] = [];
  for (let patience = ASK_AGAIN_MS; ; patience *= 2) {
    const timeoutMs = Math.max(1, deadline - Date.now());
    asked.push(
      askServer(url, { timeoutMs, maxBytes: 0, signal, headers: { accept: 'text/html' } }).then((one) => [one]),
    );
    const outcome = await within(patience, Promise.race(asked));
    if (!outcome) continue;
    answered.abort();
    return outcome[0];
  }
}

/** A server that speaks TLS and does not say so takes a plain request's connection, and closes it. */
export async function firstReply(
  url: string,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<{ url: string; reply?: HttpReply }> {
  const deadline = Date.now() + timeoutMs;
  const ask = (address: string): Promise<HttpReply | undefined> => askUntil(address, deadline, signal);
  const reply = await ask(url);
  if (reply || !url.startsWith('http:') || !(await isListening(portOf(url)))) return { url, reply };
  // It may have opened its port only just now.
  const again = await ask(url);
  const secure = url.replace(/^http:/, 'https:');
  return again ? { url, reply: again } : { url: secure, reply: await ask(secure) };
}

/** Watches one start: ready means alive, listening on a port of its own, and answering HTTP there. */
export class Readiness {
  private readonly since = new Map<string, number>();
  private readonly expected: ServicePlan['stacks'];

  constructor(
    private readonly job: Job,
    plan: ServicePlan,
    private readonly port: number | undefined,
  ) {
    this.expected = plan.parts?.flatMap(({ stacks }) => stacks) ?? plan.stacks;
  }

  async wait(timeoutMs: number, call: Pick<Call, 'signal' | 'progress'>): Promise<Ready | NotReady> {
    const { job } = this;
    const deadline = Date.now() + timeoutMs;
    const ended = new AbortController();
    void job.ended.then(() => ended.abort());
    const signal = AbortSignal.any([call.signal, ended.signal]);
    for (; Date.now() < deadline; await sleep(POLL_MS)) {
      call.signal.throwIfAborted();
      const output = job.output.lines().join('\n');
      if (job.ending) return { failure: `${job.state} while starting`, takenPort: await this.takenPort(output) };
      const listeners = listenersOfTree(job.pid ?? 0)?.filter(({ port }) => port !== INSPECTOR_PORT);
      const stalled = listeners?.length === 0 && (await this.stalled(output));
      if (stalled) return stalled;

      const urls = this.candidates(output, listeners);
      const url = urls[0];
      if (!url || this.awaitsSiblings(output, listeners)) continue;
      const listener = listeners?.find(({ port }) => port === portOf(url));
      // On the other loopback address, a stranger can hold the same port and answer in the server's place.
      const isShared =
        listener && listenersOn(listener.port).some(({ pid }) => !listeners?.some((own) => own.pid === pid));
      if (isShared) return { failure: 'shares its port with another process', takenPort: listener.port };

      if (!this.hasLasted('asked', 1)) call.progress(`waiting for ${url} to answer`);
      for (const guess of urls) {
        const { url: candidate, reply } = await firstReply(guess, Math.max(1, deadline - Date.now()), signal);
        // A server prints its address just after it opens its port, and that line may arrive together with the reply.
        await setImmediate();
        const printed = job.output.lines().join('\n');
        const [first] = this.candidates(printed, listeners);
        if (first !== url && first !== candidate) break;
        const otherUrls = this.announced(printed, listeners).filter((other) => portOf(other) !== portOf(candidate));
        if (reply && this.expected[0]?.dev?.isStarting?.(reply)) await sleep(STARTING_POLL_MS);
        else if (reply && !job.ending) return { url: candidate, status: reply.status, pid: listener?.pid, otherUrls };
      }
    }
    return { failure: `did not answer HTTP within ${duration(timeoutMs)}` };
  }

  private hasCrashed(output: string): boolean {
    return WATCHED_CRASH.test(output) || this.expected.some(({ dev }) => dev?.crash?.test(output));
  }

  /** Whether this has been asked about for so long. */
  private hasLasted(what: string, ms: number): boolean {
    if (!this.since.has(what)) this.since.set(what, Date.now());
    return Date.now() - (this.since.get(what) ?? 0) >= ms;
  }

  /** The URLs in its output that are its own, one a port. */
  private announced(output: string, listeners: Listener[] | undefined, pattern = LOCAL_URL): string[] {
    const urls = [...output.matchAll(new RegExp(pattern, 'g'))].map((match) => asLocalhost(match[1] ?? match[0]));
    const own = urls.filter(
      (url) => URL.canParse(url) && (listeners?.some(({ port }) => port === portOf(url)) ?? true),
    );
    return own.filter((url, index) => own.findIndex((other) => portOf(other) === portOf(url)) === index);
  }

  private candidates(output: string, listeners: Listener[] | undefined): string[] {
    const announcement = this.expected[0]?.dev?.announcement;
    const announced = announcement ? this.announced(output, listeners, announcement) : [];
    if (announced.length > 0) return announced;
    const guesses = [this.port, Number(CLAIMED_PORT.exec(output)?.[1])].flatMap((port) => port || []);
    const ports = listeners?.map(({ port }) => port) ?? guesses;
    const mentioned = this.announced(output, listeners).map((url) => new URL(url).origin);
    if (ports.length === 0 && mentioned.length === 0) return [];
    const isCertain = mentioned.length > 0 || guesses.some((port) => ports.includes(port));
    const patience = announcement ? UNANNOUNCED_MS.expected : isCertain ? 0 : UNANNOUNCED_MS.unexpected;
    if (!this.hasLasted('unannounced', patience)) return [];
    const asked = ports.filter((port) => port === this.port);
    const local = (port: number): string => `http://localhost:${port}`;
    // A server that prints a name such as shop.localhost may answer to that alone.
    const printed = mentioned.filter((url) => portOf(url) === this.port);
    const plain = [...printed, ...asked.map(local), ...mentioned, ...ports.toSorted((a, b) => a - b).map(local)];
    return [...new Set(plain)];
  }

  /** One script can start several servers, and the page is of no use before its API is up. */
  private awaitsSiblings(output: string, listeners: Listener[] | undefined): boolean {
    const open = new Set(listeners?.map(({ port }) => port)).size;
    const hasDied = this.hasCrashed(output) || / exited with code /.test(output);
    return !!listeners && open < this.expected.length && !hasDied && !this.hasLasted('siblings', SIBLINGS_MS);
  }

  /** The port that it failed on, or claims to listen on (Express 5 does, when it does not), if another process has it. */
  private async takenPort(output: string): Promise<number | undefined> {
    const port = Number(REFUSED_PORT.exec(output)?.[1] ?? CLAIMED_PORT.exec(output)?.[1]);
    return port < 65_536 && (await isListening(port)) ? port : undefined;
  }

  private async stalled(output: string): Promise<NotReady | undefined> {
    if (this.expected.length > 1) return undefined;
    const takenPort = await this.takenPort(output);
    const hasCrashed = this.hasCrashed(output);
    if (!(takenPort || hasCrashed) || !this.hasLasted('stalled', hasCrashed ? 0 : STALLED_MS)) return undefined;
    return { failure: 'died while starting', takenPort };
  }
}
