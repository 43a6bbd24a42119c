import type { App } from '../core/app.ts';
import type { Call, Caller } from '../core/call.ts';
import { messageOf, ToolError } from '../core/errors.ts';
import { freePort, isListening, portOf } from '../core/local-http.ts';
import type { Command } from '../core/runner/command.ts';
import type { Job } from '../core/runner/job.ts';
import { isAlive, workingFolderOf } from '../core/runner/process-table.ts';
import { listenersOn } from '../core/runner/sockets.ts';
import { lines } from '../core/text.ts';
import { isInside } from '../core/workspace.ts';
import { withParts, type ServicePlan } from '../project/abilities/dev-server.ts';
import type { Package } from '../project/package.ts';
import type { Scope } from '../project/project.ts';
import { versionNotes } from '../project/version-range.ts';
import { lacksEnvFile } from '../project/unprepared.ts';
import { withPhpContainer } from './containers/php/dev-server.ts';
import { assertLosesNothing } from './erasing-commands.ts';
import { openChannel, withProbes } from './probes/attach.ts';
import { Channel } from './probes/channel.ts';
import { Pulse } from './pulse.ts';
import { firstReply, Readiness, withoutRootSlash } from './readiness.ts';
import { pagesFirst, planServices, servesAssets } from './service-plans.ts';
import { Service, serviceKey } from './service.ts';
import { startError, summary, type StartedService } from './start-outcome.ts';
import { Terminals, usersJob } from './terminals.ts';

export interface StartRequest extends Scope {
  script?: string;
  port?: number;
  timeoutMs?: number;
}

interface Started {
  services: StartedService[];
  skipped: string[];
  notes: string[];
}

interface Attempt {
  port?: number;
  timeoutMs: number;
  /** Only the server that gets opened can move: others, such as an API, are expected on their own port. */
  mayMove: boolean;
}

const START_TIMEOUT_MS = 120_000;
const ATTACH_TIMEOUT_MS = 30_000;

/** The dev servers of the workspace. */
export class DevServers {
  private readonly services = new Map<string, Service>();
  private readonly starting = new Map<string, Promise<Service>>();
  private readonly failedStarts = new Map<string, { plan: ServicePlan; why: string }>();
  private readonly starts = new Set<Promise<unknown>>();
  /** The keys of each caller's services; the first of its latest start comes first. */
  private readonly used = new WeakMap<Caller, string[]>();
  private readonly toldNotes = new Set<string>();

  constructor(private readonly app: App) {}

  /** The first service is the one to open. */
  start(request: StartRequest, call: Call): Promise<Started> {
    const work = this.startAll(request, call).finally(() => this.starts.delete(work));
    this.starts.add(work);
    return work;
  }

  private async startAll(request: StartRequest, call: Call): Promise<Started> {
    await this.app.store.moveOutPrivateFiles();
    const onHost = await planServices(this.app, request);
    const planned = await Promise.all(onHost.map((plan) => withPhpContainer(this.app, plan, call)));
    // A back end that serves the pages itself is of use before its assets' tools are installed.
    const servesPages = planned[0]?.stacks[0]?.dev?.servesPages?.(planned[0].pkg);
    const lacksModules = ({ pkg, script }: ServicePlan): boolean => script !== undefined && !pkg.has('node_modules');
    const isOptional = (plan: ServicePlan, index: number): boolean | undefined =>
      servesAssets(plan) ? planned.length > 1 : index > 0 && servesPages;
    const plans = planned.filter((plan, index) => !isOptional(plan, index) || !lacksModules(plan));
    const skipped = planned.filter((plan) => !plans.includes(plan)).map(({ name }) => name);
    this.remember(call.caller, plans);
    await this.attachToTerminals();
    const before = new Set(this.live());
    const timeoutMs = request.timeoutMs ?? START_TIMEOUT_MS;
    const begin = (plan: ServicePlan): Promise<Service> => {
      const mayMove = plan === plans[0];
      return this.ensure(plan, { port: (mayMove ? request.port : undefined) ?? plan.port, timeoutMs, mayMove }, call);
    };
    // Asked for a page before its own Vite is up, a back end logs an error about the missing manifest.
    const early = new Map(plans.filter((plan) => servesPages && servesAssets(plan)).map((plan) => [plan, begin(plan)]));
    await Promise.allSettled(early.values());
    const results = await Promise.allSettled(plans.map((plan) => early.get(plan) ?? begin(plan)));
    const services = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
    const started = await Promise.all(services.map((service) => summary(service, before.has(service))));
    const failures = results.flatMap((result) => (result.status === 'rejected' ? [messageOf(result.reason)] : []));
    const packages = plans.flatMap(withParts).map(({ pkg }) => pkg);
    const unsupported = await Promise.all(packages.map((pkg) => versionNotes(pkg)));
    const unset = packages
      .filter(lacksEnvFile)
      .map(({ name }) => `${name} has a .env.example and no .env: call_tool prepare_project.`);
    const notes = [...new Set([...unsupported.flat(), ...unset])].filter((note) => !this.toldNotes.has(note));
    for (const note of notes) this.toldNotes.add(note);
    if (failures.length === 0) return { services: started, skipped, notes };
    throw new ToolError(
      lines(
        failures,
        started.map(({ name, url, processId, silence: told }) => told ?? `${name} is up at ${url} (${processId}).`),
        notes,
      ),
    );
  }

  /** Stops the job and starts the same service again, on the same port. Undefined if the job is no dev server. */
  async restart(job: Job, call: Call): Promise<StartedService | undefined> {
    const old = this.serviceOf(job);
    if (!old) return undefined;
    if (old.attached) throw new ToolError(`${old.plan.name} was started by the user, so only they can restart it.`);
    await job.stop();
    const attempt = { port: old.ready && portOf(old.ready.url), timeoutMs: START_TIMEOUT_MS, mayMove: false };
    return summary(await this.ensure(old.plan, attempt, call), false);
  }

  serviceOf(job: Job): Service | undefined {
    return [...this.services.values()].find((service) => service.job === job);
  }

  /** The servers that are up. */
  live(): Service[] {
    return [...this.services.values()].filter(({ ready, job }) => ready && !job.ending);
  }

  serviceAt(url: string): Service | undefined {
    const origin = URL.canParse(url) && new URL(url).origin;
    return this.live().find(({ ready }) => ready && new URL(ready.url).origin === origin);
  }

  /** The package behind an address, if one of these servers has it. */
  packageAt(url: string): Package | undefined {
    const plan = this.serviceAt(url)?.plan;
    return plan?.parts?.[0]?.pkg ?? plan?.pkg;
  }

  /** Those that this caller has started or asked for, whether they are up or still starting. */
  runningFor(caller: Caller): Service[] {
    return (this.used.get(caller) ?? [])
      .flatMap((key) => this.services.get(key) ?? [])
      .filter(({ job }) => !job.ending);
  }

  /** The names of those that have been launched and do not answer yet. */
  stillStarting(): string[] {
    return [...this.services.values()].flatMap(({ plan, ready, job }) => (ready || job.ending ? [] : plan.name));
  }

  /**
   * The URL that paths are resolved against. A server that the user runs counts, if its lock file shows it. One that
   * is starting is waited for, unless the address that was `given` is whole without it.
   */
  async baseUrl(caller: Caller, given = ''): Promise<string | undefined> {
    const isDue = this.runningFor(caller).length === 0 || this.used.get(caller)?.some((key) => this.starting.has(key));
    const isWhole = /^\s*https?:/i.test(given);
    if (isDue && !isWhole) await Promise.allSettled([...this.starts, ...this.starting.values()]);
    if (this.live().length === 0) await this.attachToRunning();
    const own = this.runningFor(caller).filter(({ ready }) => ready);
    // Pages win over an API; among equals, the one asked for last.
    const [first] = (own.length > 0 ? own : this.live()).toSorted((a, b) => pagesFirst(a.plan, b.plan));
    if (first && servesAssets(first.plan) && !isWhole) this.assertBackEndIsUp(first.plan);
    return first?.ready?.url;
  }

  /** A server of assets has no pages to stand in for those of a back end that is down. */
  private assertBackEndIsUp(assets: ServicePlan): void {
    const isItsBackEnd = ({ plan }: { plan: ServicePlan }): boolean =>
      plan.pkg.dir.relative === assets.pkg.dir.relative && plan.stacks.some(({ target }) => target === 'backend');
    if (this.live().some(isItsBackEnd)) return;
    const failed = [...this.failedStarts.values()].find(isItsBackEnd);
    const down = failed ?? [...this.services.values()].find((service) => isItsBackEnd(service) && service.job.ending);
    if (!down) return;
    const verdict = `${down.plan.name} is down, and ${assets.name} only serves its assets. Call start_dev_server`;
    throw new ToolError(failed ? lines(`${verdict} once this is mended:`, failed.why) : `${verdict}.`);
  }

  /** Attaches to the servers that the user runs, as far as `exec` and lock files show them. */
  async attachToRunning(): Promise<void> {
    await this.attachToTerminals();
    const plans = await planServices(this.app, {}).catch(() => []);
    const unknown = plans.filter((plan) => this.known(plan)?.job.status !== 'running');
    await Promise.all(unknown.map(async (plan) => this.attachByLock(plan)));
  }

  private async attachToTerminals(): Promise<void> {
    for (const service of await this.app.use(Terminals).attachNew()) {
      const key = serviceKey(service.plan);
      const isTaken = this.services.get(key)?.job.status === 'running';
      this.services.set(isTaken ? `${key} ${service.job.id}` : key, service);
    }
  }

  /** The user's own command may start the same server in another way. */
  private known(plan: ServicePlan): Service | undefined {
    const covers = ({ plan: { typed, pkg, stacks, parts = [] } }: Service): boolean =>
      !!typed &&
      [{ pkg, stacks }, ...parts].some(
        (one) =>
          one.pkg.dir.relative === plan.pkg.dir.relative && plan.stacks.some((stack) => one.stacks.includes(stack)),
      );
    const own = this.services.get(serviceKey(plan));
    return own?.job.status === 'running' ? own : (this.live().find(covers) ?? own);
  }

  private remember(caller: Caller, plans: ServicePlan[]): void {
    const keys = plans.map(serviceKey);
    this.used.set(caller, [...new Set([...keys, ...(this.used.get(caller) ?? [])])]);
  }

  private ensure(plan: ServicePlan, attempt: Attempt, call: Call): Promise<Service> {
    const key = serviceKey(plan);
    this.failedStarts.delete(key);
    const work =
      this.starting.get(key) ??
      this.findOrLaunch(plan, attempt, call)
        .catch((error: unknown) => {
          this.failedStarts.set(key, { plan, why: messageOf(error) });
          throw error;
        })
        .finally(() => this.starting.delete(key));
    this.starting.set(key, work);
    return work;
  }

  private async findOrLaunch(plan: ServicePlan, attempt: Attempt, call: Call): Promise<Service> {
    const known = this.known(plan);
    if (known?.ready && !known.job.ending) {
      if (await isListening(portOf(known.ready.url))) return known;
      await known.job.stop();
    }
    if (!plan.launch) return (await this.attachByLock(plan)) ?? this.launch(plan, attempt, call);
    const { job, attached, url, status, probeFolder } = await plan.launch(attempt, call);
    const service = new Service(
      this.app,
      plan,
      job,
      attached,
      probeFolder ? new Channel(probeFolder, job.output.rewrite) : undefined,
    );
    this.services.set(serviceKey(plan), service);
    service.goLive({ url, status, otherUrls: [] });
    return service;
  }

  private async launch(plan: ServicePlan, attempt: Attempt, call: Call): Promise<Service> {
    const wanted = attempt.port ?? plan.usualPort;
    const port = wanted && (attempt.mayMove || !attempt.port) ? await freePort(wanted) : wanted;
    const command = commandOf(plan, port);
    await assertLosesNothing(this.app, command, call);
    const channel = this.app.settings.noProbes ? undefined : openChannel(this.app);
    const packages = withParts(plan).map(({ pkg }) => pkg);
    const job = await this.app.runner.start(channel ? await withProbes(this.app, command, packages, channel) : command);
    call.jobs.push(job);
    call.progress(`starting ${plan.name}: ${job.label}`);
    const service = new Service(this.app, plan, job, false, channel);
    this.services.set(serviceKey(plan), service);

    const outcome = await new Readiness(job, plan, port).wait(attempt.timeoutMs, call).catch(async (error: unknown) => {
      await job.stop({ reason: 'cancelled' });
      throw error;
    });
    if ('url' in outcome) {
      service.goLive(await service.underBasePath(await service.underAllowedName(outcome)));
      return service;
    }
    await job.stop();
    const { takenPort } = outcome;
    if (!takenPort) throw await startError(this.app, service, outcome);
    await service.forgetErrors();
    const attached = await this.attachByPort(plan, takenPort);
    if (attached) return attached;
    if (!attempt.mayMove) throw await startError(this.app, service, outcome);
    return this.launch(plan, { ...attempt, port: await freePort(takenPort + 1), mayMove: false }, call);
  }

  private async attachByLock(plan: ServicePlan): Promise<Service | undefined> {
    const lock = plan.stacks[0]?.dev?.running?.(plan.pkg);
    const isLocal = lock && /^https?:\/\/(?:(?:[\w-]+\.)*localhost|127\.0\.0\.1|\[::1\]):/.test(lock.url);
    return isLocal && isAlive(lock.pid) ? this.attach(plan, withoutRootSlash(lock.url), lock.pid) : undefined;
  }

  /** A process that holds the server's port and runs in its folder is the user's own copy of it. */
  private async attachByPort(plan: ServicePlan, port: number): Promise<Service | undefined> {
    const isOurs = this.live().some(({ ready }) => ready && portOf(ready.url) === port);
    const owner = listenersOn(port).find(({ pid }) => isInside(plan.pkg.dir.absolute, workingFolderOf(pid) ?? '/'));
    return owner && !isOurs ? this.attach(plan, `http://localhost:${port}`, owner.pid) : undefined;
  }

  private async attach(plan: ServicePlan, guess: string, pid: number): Promise<Service | undefined> {
    // One that hangs is attached to all the same, so that this is told and no second copy is started.
    const { url, reply } = (await new Pulse([guess]).silentUrl())
      ? { url: guess, reply: { status: 0 } }
      : await firstReply(guess, ATTACH_TIMEOUT_MS);
    if (!reply) return undefined;
    const service = new Service(this.app, plan, usersJob(this.app, plan.name, pid), true);
    this.services.set(serviceKey(plan), service);
    service.goLive(await service.underBasePath({ url, status: reply.status, pid, otherUrls: [] }));
    return service;
  }
}

function commandOf(plan: ServicePlan, port: number | undefined): Command {
  const command = plan.command(port);
  const stacks = withParts(plan).flatMap((one) => one.stacks);
  const needed = stacks.flatMap(({ dev }) => Object.entries(dev?.env ?? {}));
  return { ...command, env: { ...Object.fromEntries(needed), ...command.env } };
}
