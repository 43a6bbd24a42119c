import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import type { Finished } from '../../../core/runner/runner.ts';
import { listed } from '../../../core/text.ts';
import { containersLabelled, isUp, PROJECT_LABEL, type Container } from '../container.ts';
import { Containers, OWNER_LABEL, STACK_LABEL } from '../containers.ts';
import { Engine } from '../engine.ts';
import { existingVolumeProblem, MIB } from '../guards.ts';
import { ContainerLogs } from '../logs.ts';
import { addContexts, type ServiceContexts } from './contexts.ts';
import { endedWithService, failureOf } from './failure.ts';
import type { ComposeFiles } from './files.ts';
import { composeProblems, refusalOf } from './guards.ts';
import { withDependencies, type ComposeModel } from './model.ts';
import { overrideText, type Imposed } from './override.ts';

export interface UpRequest extends Pick<Imposed, 'republish' | 'idle' | 'additions'> {
  services?: string[];
  timeoutMs?: number;
  /** Lets Compose replace stopped containers that are not ours. */
  mayReplace?: boolean;
  /** Builds images that exist already again. */
  build?: boolean;
}

export interface Up {
  project: string;
  /** Of the services that were asked for, the user's own included. */
  containers: Container[];
  /** What went wrong, with the logs of the services that failed. */
  failure?: string;
  /** Of private files in the builds. */
  notes: string[];
}

export interface Down {
  project: string;
  removed: string[];
  /** Containers that this server did not start. */
  left: string[];
  volumesRemoved: string[];
  volumesKept: string[];
}

const HEALTH_TIMEOUT_MS = 120_000;
const HEALTH_POLL_MS = 500;

const names = (containers: Container[]): string[] => containers.map(({ name, service }) => service ?? name);

/** Starts and removes compose projects. A container of the user's in the same project is used, and never changed. */
export class Compose {
  private readonly engine: Engine;
  private readonly containers: Containers;

  constructor(private readonly app: App) {
    this.engine = app.use(Engine);
    this.containers = app.use(Containers);
  }

  /** The containers of a project's services, whoever started them. */
  async containersOf({ name }: ComposeModel, call?: Call): Promise<Container[]> {
    const all = await containersLabelled(this.engine, `${PROJECT_LABEL}=${name}`, call);
    return all.filter(({ labels }) => labels['com.docker.compose.oneoff'] !== 'True');
  }

  /** Waits for health. Throws if the guards refuse; a service that fails is a result. */
  async up(files: ComposeFiles, request: UpRequest, call?: Call): Promise<Up> {
    const noEngine = this.engine.assertUp(call).then(
      () => undefined,
      (error: Error) => error,
    );
    const model = await files.resolve(this.app, request.services ?? [], call);
    const wanted = withDependencies(model, request.services?.length ? request.services : Object.keys(model.services));
    if (wanted.length === 0) throw new ToolError(`${files.name} has no service to start. Name those behind a profile.`);
    const outage = await noEngine;
    // Starting Docker would not help with what the guards refuse, so that is told first.
    if (outage) throw refusalOf(files.name, composeProblems(this.app.workspace, model, wanted)) ?? outage;
    const isWanted = ({ service = '' }: Container): boolean => wanted.includes(service);

    const deadline = Date.now() + (request.timeoutMs ?? HEALTH_TIMEOUT_MS);
    const contexts: ServiceContexts = new Map();
    const finished = await this.containers.starts.run(async () => {
      const foreign = (await this.containersOf(model, call)).filter(
        (one) => isWanted(one) && !this.containers.owns(one),
      );
      const running = names(foreign.filter(isUp));
      // A one-off job of a running stack, such as a migration, has done its work.
      const done = running.length > 0 ? names(foreign.filter(({ exitCode }) => exitCode === 0)) : [];
      const kept = request.mayReplace ? running : [...running, ...done];
      const starting = wanted.filter((name) => !kept.includes(name));
      if (starting.length === 0) return undefined;
      await this.assertAllowed(files, model, starting, call);
      const stopped = names(foreign).filter((name) => starting.includes(name));
      if (stopped.length > 0 && !request.mayReplace) {
        throw new ToolError(
          `Refused: this would replace stopped containers that this server did not start (${listed(stopped)}). ` +
            'To go ahead, call docker_compose_up with confirm: true; or ask the user to start them.',
        );
      }
      try {
        await addContexts(this.app, contexts, model, { starting, rebuilds: request.build }, call);
        return await this.start(files, model, starting, { ...request, contexts }, call);
      } finally {
        await Promise.all([...contexts.values()].map((context) => context.remove()));
      }
    });

    const current = async (): Promise<Container[]> => (await this.containersOf(model, call)).filter(isWanted);
    let containers = await current();
    const mayWait = (): boolean => finished !== undefined && endedWithService(finished) && Date.now() < deadline;
    while (mayWait() && containers.some(({ health }) => health === 'starting')) {
      await sleep(HEALTH_POLL_MS);
      containers = await current();
    }
    const own = containers.filter((container) => this.containers.owns(container));
    await Promise.all(own.map((container) => this.app.use(ContainerLogs).follow(container)));
    const notes = [...new Set([...contexts.values()].flatMap(({ note }) => note ?? []))];
    return {
      project: model.name,
      containers,
      notes,
      failure: finished && (await failureOf(this.app, finished, own, call)),
    };
  }

  async down(files: ComposeFiles, removeVolumes: boolean, call?: Call, force = false): Promise<Down> {
    await this.engine.assertUp(call);
    const model = await files.resolve(this.app, [], call);
    const all = await this.containersOf(model, call);
    const own = all.filter((container) => this.containers.owns(container));
    const left = names(all.filter((container) => !own.includes(container)));
    if (removeVolumes && left.length > 0) {
      throw new ToolError(
        `Refused: the volumes also belong to containers that this server did not start (${listed(left)}).`,
      );
    }
    await this.containers.remove(own, call, force);
    const filter = ['--quiet', '--filter', `label=${PROJECT_LABEL}=${model.name}`];
    const named = async (kind: string): Promise<string[]> =>
      (await this.engine.read([kind, 'ls', ...filter], call)).match(/\S+/g) ?? [];
    const [networks, volumes] = await Promise.all([named('network'), named('volume')]);
    // It fails, rightly, for a network that another container has joined.
    if (left.length === 0 && own.length > 0 && networks.length > 0) {
      await this.app.runner.run(this.engine.command(['network', 'rm', ...networks]), call, { unlisted: true });
    }
    if (removeVolumes && volumes.length > 0) await this.engine.carryOut(['volume', 'rm', ...volumes], call);
    const [volumesRemoved, volumesKept] = removeVolumes ? [volumes, []] : [[], volumes];
    return { project: model.name, removed: names(own), left, volumesRemoved, volumesKept };
  }

  private async assertAllowed(
    files: ComposeFiles,
    model: ComposeModel,
    starting: string[],
    call?: Call,
  ): Promise<void> {
    const problems = composeProblems(this.app.workspace, model, starting);
    const services = starting.map((name) => model.services[name] ?? {});
    const mounted = new Set(services.flatMap(({ volumes = [] }) => volumes.map(({ source = '' }) => source)));
    for (const { name } of [...mounted].flatMap((source) => model.volumes?.[source] ?? [])) {
      const problem = await existingVolumeProblem(this.app, name, call);
      if (problem) problems.push(`the volume ${name} ${problem}`);
    }
    const refusal = refusalOf(files.name, problems);
    if (refusal) throw refusal;
    const isReplaced = ({ labels, service = '' }: Container): boolean =>
      labels[PROJECT_LABEL] === model.name && (files.wrapper !== undefined || starting.includes(service));
    const count = services.reduce((sum, { deploy, scale }) => sum + (deploy?.replicas ?? scale ?? 1), 0);
    const others = (await this.containers.list(call)).filter((container) => !isReplaced(container));
    this.containers.assertRoom(others, files.wrapper ? 1 + count - services.length : count);
  }

  private async start(
    files: ComposeFiles,
    model: ComposeModel,
    starting: string[],
    {
      timeoutMs = HEALTH_TIMEOUT_MS,
      build,
      republish,
      idle,
      additions,
      contexts,
    }: UpRequest & Pick<Imposed, 'contexts'>,
    call?: Call,
  ): Promise<Finished> {
    const { store, settings, runner } = this.app;
    const { owner } = this.containers;
    const labels = { [OWNER_LABEL]: owner, ...(files.wrapper && { [STACK_LABEL]: 'true' }) };
    const limits = { cpus: await this.engine.cpuLimit(call), memoryBytes: settings.containerMemoryMb * MIB };
    const existing = (await this.engine.read(['network', 'ls', '--format', '{{.Name}}'], call)).split('\n');
    const networks = Object.values(model.networks ?? {}).filter(
      ({ name, external }) => !external && !existing.includes(name),
    );
    this.containers.arrangeCleanup(networks.map(({ name }) => name));

    const override = await store.write(
      `compose/${owner}.yaml`,
      overrideText(model, { labels, republish, idle, additions, contexts, ...limits }),
    );
    const waiting = ['--detach', '--wait', `--wait-timeout=${Math.ceil(timeoutMs / 1000)}`];
    const args = ['up', ...waiting, '--no-deps', ...(build ? ['--build'] : []), '--', ...starting];
    try {
      return await runner.run(files.command(this.app, args, override, files.script), call);
    } finally {
      await rm(override.absolute, { force: true });
    }
  }
}
