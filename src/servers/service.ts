import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../core/app.ts';
import { BoundedMap } from '../core/bounded-map.ts';
import type { Diagnostic } from '../core/diagnostic.ts';
import { BUNDLED } from '../core/file-kinds.ts';
import { stringEntries } from '../core/json.ts';
import { askServer, isListening, portOf } from '../core/local-http.ts';
import type { Job } from '../core/runner/job.ts';
import { workingFolderOf } from '../core/runner/process-table.ts';
import { oneLine } from '../core/text.ts';
import { Queue } from '../core/waiting.ts';
import { isInside } from '../core/workspace.ts';
import { compilerFormats } from '../errors/logs/compilers.ts';
import { SourceLocator } from '../errors/source-maps/source-locator.ts';
import { diagnosticOf, LogObserver } from '../errors/timeline/log-observer.ts';
import { Timeline, type Observer, type Report } from '../errors/timeline/timeline.ts';
import type { BuildCheck } from '../project/abilities/build-check.ts';
import { withParts, type ServicePlan } from '../project/abilities/dev-server.ts';
import type { LoggedError } from '../project/abilities/log-format.ts';
import type { Package } from '../project/package.ts';
import { Project } from '../project/project.ts';
import { Revisions, type Edits } from '../source/revisions/revisions.ts';
import { followFiles } from './log-files.ts';
import { markOldCode, oldCodeOf } from './old-code.ts';
import { closeChannel } from './probes/attach.ts';
import type { Channel } from './probes/channel.ts';
import { Probes } from './probes/probes.ts';
import type { Story } from './probes/story.ts';
import { Pulse, silence } from './pulse.ts';
import { firstReply, type Ready } from './readiness.ts';

const WATCHER = /\b(?:nodemon|watch|node-dev|ts-node-dev|tsnd|runserver)\b|--hot\b| -w\b/;
/** How long after an edit a watcher may take to begin its restart, and then to finish it. */
const RESTART_MS = { begin: 700, finish: 8000, finishCompiled: 30_000 };
/** An interpreter on a file of the project, which reads it once. */
const PLAIN_RUN = /^(?:\w+=\S* +)*(?:node|tsx|ts-node|bun|deno run)(?: +-\S+)* +[\w./-]+\.[cm]?[jt]s$/m;
const FIRST_PAGE_MS = 120_000;
const SUSPECTS_KEPT = 30;

export function serviceKey({ pkg, script, name }: ServicePlan): string {
  return `${pkg.dir.relative} ${script ?? name}`;
}

/** One dev server, from its start on: its log, its build and its death all reach the timeline. */
export class Service implements Observer {
  readonly stage = 'build';
  /** Set once it answers. */
  ready?: Ready;
  pulse?: Pulse;
  private readonly timeline: Timeline;
  private readonly log?: LogObserver;
  private readonly checks = new Queue();
  private readonly suspects = new BoundedMap<string, Diagnostic>(SUSPECTS_KEPT);
  private buildCheck?: BuildCheck;
  private hasBeenChecked = false;
  private isChecking = false;
  /** Whether the last check that ended learnt the build's state. */
  private lastCheck?: 'answered' | 'unanswered';
  private readonly edits: () => Promise<Edits>;
  private lastFatal = 0;

  /** An attached server is the user's: we never stop it, and see its output only if `exec` passes that on. */
  constructor(
    private readonly app: App,
    readonly plan: ServicePlan,
    readonly job: Job,
    readonly attached = false,
    channel?: Channel,
    pollOutput?: () => void,
  ) {
    this.timeline = app.use(Timeline);
    // nodemon restarts for any JSON file.
    this.edits = app.use(Revisions).follow(plan.pkg.dir, (file, isCode) => isCode || file.endsWith('.json'));
    const logFiles = (): string[] =>
      plan.stacks
        .flatMap(({ dev }) => dev?.logFiles?.(plan.pkg, this.isOutputUnseen) ?? [])
        .map((file) => file.absolute);
    const hasLogFiles = plan.stacks.some(({ dev }) => dev?.logFiles);
    const source = { name: plan.name, base: plan.pkg.dir, review: this.review.bind(this) };
    const probes = app.use(Probes);
    const oldCode = (): Story['oldCode'] => this.frozen() && ((file) => oldCodeOf(app, this, file));
    if (channel) void probes.follow({ ...source, oldCode, channel }, job).then(() => attached || closeChannel(channel));
    if (attached && !hasLogFiles && !channel) return;
    const pollFiles = hasLogFiles
      ? followFiles(job, logFiles, (file) => app.workspace.find(file) !== undefined)
      : undefined;
    this.log = LogObserver.follow(app, job, {
      ...source,
      formats: this.isUnknown ? compilerFormats : this.stacks.flatMap(({ dev }) => dev?.logFormats ?? []),
      poll: () => [pollOutput, pollFiles].forEach((poll) => poll?.()),
      isTold: channel && ((diagnostic, time) => probes.hasTold(plan.name, diagnostic, time)),
    });
  }

  get isOutputUnseen(): boolean {
    return this.attached && !this.plan.typed;
  }

  /** Of a monorepo's root script, those of its members. */
  private get stacks(): ServicePlan['stacks'] {
    return withParts(this.plan).flatMap(({ stacks }) => stacks);
  }

  /** No framework knows its command, so it may be a bundler. A script in a package without tools has nothing to build with. */
  private get isUnknown(): boolean {
    if (this.stacks.length > 0) return false;
    const tools = Object.keys(stringEntries(this.plan.pkg.json('package.json')?.devDependencies));
    return tools.length > 0 || !PLAIN_RUN.test(this.commandText);
  }

  private get startKey(): string {
    return `start ${serviceKey(this.plan)}`;
  }

  private get buildKey(): string {
    return `build ${serviceKey(this.plan)}`;
  }

  private get hasBuildCheck(): boolean {
    return Boolean(this.ready ? this.buildCheck : this.plan.stacks[0]?.dev?.buildCheck);
  }

  private get commandText(): string {
    const { pkg, script } = this.plan;
    const own = script === undefined ? undefined : pkg.script(script);
    return [this.plan.typed?.text ?? this.job.label, ...(own ? pkg.scriptChain(own) : []).map(({ text }) => text)].join(
      '\n',
    );
  }

  private get restartsItself(): boolean {
    return WATCHER.test(this.commandText);
  }

  private get reloadsItself(): boolean {
    const { pkg, stacks } = this.plan;
    const entries = this.commandText.match(/(?<= )\w[\w./-]*\.[cm]?[jt]s\b|(?<= \.\/)[\w./-]+\.[cm]?[jt]s\b/g) ?? [];
    return stacks.some(({ dev }) => entries.some((file) => dev?.reloadingEntry?.test(pkg.text(file) ?? '')));
  }

  /** Django answers 400 to a host name that ALLOWED_HOSTS lacks, and many projects list only the address. */
  async underAllowedName(ready: Ready): Promise<Ready> {
    if (ready.status !== 400) return ready;
    await this.forgetErrors();
    const url = ready.url.replace('//localhost', '//127.0.0.1');
    const reply = await askServer(url, { timeoutMs: RESTART_MS.finish, maxBytes: 0 });
    return reply && reply.status !== 400 ? { ...ready, url, status: reply.status } : ready;
  }

  /** The address at which the app opens, where the server does not print that. */
  async underBasePath(ready: Ready): Promise<Ready> {
    if (ready.status === 0 || new URL(ready.url).pathname !== '/') return ready;
    const pkg = this.servedPackage(ready);
    const [stack] = this.plan.stacks.length > 0 ? this.plan.stacks : pkg.frameworks.filter(({ dev }) => dev);
    const base = await stack?.dev?.basePath?.(pkg, ready.url);
    const { url, reply } = base ? await firstReply(ready.url + base, FIRST_PAGE_MS) : {};
    return url && reply ? { ...ready, url, status: reply.status } : ready;
  }

  goLive(ready: Ready): void {
    this.ready = ready;
    this.pulse = new Pulse([ready.url, ...ready.otherUrls]);
    const pkg = this.servedPackage(ready);
    this.app.use(SourceLocator).addOrigin(ready.url, pkg.dir);
    const part = this.plan.parts?.find((one) => one.pkg.dir.relative === pkg.dir.relative);
    const { stacks } = part ?? this.plan;
    const diagnose = (error: LoggedError): Promise<Diagnostic> => diagnosticOf(this.app, error, pkg.dir);
    this.buildCheck = stacks[0]?.dev?.buildCheck?.({ url: ready.url, pkg, job: this.job, diagnose }, this.app);
    this.timeline.passed(this.startKey, this.job.startedAt);
    const remove = this.timeline.addObserver(this);
    void this.job.ended.then(async () => {
      await this.reportEnd();
      remove();
    });
    // The first check compiles the whole app, which also warms the server for the first page load.
    void this.checkBuild(false).finally(() => (this.hasBeenChecked = true));
  }

  /** The errors that it has logged since it started. */
  async loggedErrors(): Promise<Diagnostic[]> {
    await this.log?.catchUp();
    const own = this.timeline
      .open()
      .filter(({ service, last }) => service === this.plan.name && last.time >= this.job.startedAt);
    return own.map(({ diagnostic }) => diagnostic);
  }

  /** For a start that is tried again another way. */
  async forgetErrors(): Promise<void> {
    await this.log?.catchUp();
    this.timeline.forget(({ service, first }) => service === this.plan.name && first.time >= this.job.startedAt);
  }

  frozen(): [service: string, at: number] | undefined {
    const { plan, job } = this;
    const needsRestart =
      plan.stacks.length > 0 ? plan.stacks.some(({ dev }) => dev?.needsRestart) : PLAIN_RUN.test(this.commandText);
    const startedAt = plan.typed?.startedAt ?? job.startedAt;
    const isFrozen = needsRestart && !this.isOutputUnseen && !this.restartsItself && !this.reloadsItself;
    return isFrozen ? [plan.name, startedAt] : undefined;
  }

  label(): string | undefined {
    if (!this.buildCheck || this.stacks[0]?.dev?.hasNoBuild) return undefined;
    const isKnown = this.lastCheck === 'answered' && !this.isChecking;
    return `${this.plan.name} build${isKnown ? '' : ' (no answer yet, so its state is unknown)'}`;
  }

  uncheckedBuild(): string | undefined {
    const isBuilt = this.isUnknown || this.stacks.some(({ dev }) => dev?.buildCheck && !dev.hasNoBuild);
    return isBuilt && (!this.buildCheck || this.lastCheck === 'unanswered') ? this.plan.name : undefined;
  }

  async catchUp(thorough: boolean): Promise<void> {
    this.app.runner.find(this.job.id);
    if (thorough || this.lastFatal > 0) await this.followRestart(thorough);
    // An action does not knock, which would cost it time and put a line in some servers' logs.
    const silent = thorough || this.pulse?.isSilent ? await this.pulse?.silentUrl() : undefined;
    this.timeline.setBuildErrors(`${this.buildKey} pulse`, this.plan.name, silent ? [silence(this, silent)] : []);
    if (silent) return;
    if (thorough || this.hasBeenChecked) await this.checkBuild(thorough);
  }

  /** The check knows whether the error still stands; a log or a page only knows that it once did. */
  suspect(error: Diagnostic): boolean {
    const file = this.app.workspace.find(error.file ?? '\0');
    const isOwn =
      file !== undefined &&
      this.app.workspace.kinds.is(file.relative, ...BUNDLED) &&
      isInside(this.plan.pkg.dir.absolute, file.absolute);
    if (this.hasBuildCheck && isOwn && (error.line || !this.suspects.has(file.relative)))
      this.suspects.set(file.relative, error);
    return this.hasBuildCheck && isOwn;
  }

  /** A monorepo's root script serves one of its members: the one that it runs in, or the only one to announce that port. */
  private servedPackage({ pid, url }: Ready): Package {
    const folder =
      pid && this.plan.stacks.length === 0 ? this.app.workspace.find(workingFolderOf(pid) ?? '') : undefined;
    const pkg = folder ? this.app.use(Project).owning(folder.relative) : this.plan.pkg;
    if (pkg.dir.relative !== this.plan.pkg.dir.relative) return pkg;
    const output = this.job.output.lines().join('\n');
    const [part, rival] = (this.plan.parts ?? []).filter(({ stacks }) =>
      stacks[0]?.dev?.announcement?.exec(output)?.[1]?.includes(`:${portOf(url)}`),
    );
    return part && !rival ? part.pkg : pkg;
  }

  private checkBuild(thorough: boolean): Promise<void> {
    return this.checks.run(async () => {
      if (this.isOutputUnseen) await this.readUnseenLog();
      const suspects = [...this.suspects.values()];
      this.suspects.clear();
      this.isChecking = true;
      const state = await this.buildCheck?.check(suspects, thorough);
      this.isChecking = false;
      this.lastCheck = state ? 'answered' : 'unanswered';
      for (const error of state ? [] : suspects)
        this.timeline.report(error, { service: this.plan.name, check: this.buildKey });
      if (state && !this.job.ending) this.timeline.setBuildErrors(this.buildKey, this.plan.name, state.errors);
      this.timeline.lastEditAt = Math.max(this.timeline.lastEditAt, state?.editedAt ?? 0);
    });
  }

  private async readUnseenLog(): Promise<void> {
    for (const { time, ...error } of (await this.buildCheck?.unseenLog?.()) ?? []) {
      const diagnostic = await diagnosticOf(this.app, error, this.plan.pkg.dir);
      if (error.source === 'build') this.suspect(diagnostic);
      if (error.source === 'server') this.timeline.report(diagnostic, { service: this.plan.name, time });
    }
  }

  private review(diagnostic: Diagnostic, { source, fatal }: LoggedError): Report | undefined {
    if (source === 'build' && !fatal && this.hasBuildCheck) {
      if (diagnostic.file) this.suspects.set(diagnostic.file, diagnostic);
      return undefined;
    }
    if (!fatal) markOldCode(this.app, this, diagnostic);
    if (fatal) this.lastFatal = Date.now();
    return fatal || !this.ready ? { check: this.startKey } : {};
  }

  /** Under a watcher a server dies and comes back while its job runs on. Waits for that after an edit. */
  private async followRestart(mayWait: boolean): Promise<void> {
    const { ready } = this;
    if (!ready || !this.restartsItself) return;
    const ports = [ready.url, ...ready.otherUrls].map(portOf);
    const isUp = async (): Promise<boolean> => (await Promise.all(ports.map(isListening))).every(Boolean);
    const editedAt = mayWait ? (await this.edits()).at : 0;
    // One that compiles first begins its restart only then, with the whole app still to load.
    const isCompiled = editedAt > 0 && this.hasBuildCheck && this.plan.stacks[0]?.dev?.needsRestart;
    if (isCompiled) await this.checkBuild(true);
    const dueAt = isCompiled ? Date.now() : editedAt;
    await sleep(Math.min(RESTART_MS.begin, Math.max(0, dueAt + RESTART_MS.begin - Date.now())));
    while (
      Date.now() < dueAt + (isCompiled ? RESTART_MS.finishCompiled : RESTART_MS.finish) &&
      this.lastFatal < editedAt &&
      !this.job.ending &&
      !(await isUp())
    ) {
      await sleep(50);
      await this.log?.catchUp();
    }
    // Its last words reach us just before its port closes.
    if (this.lastFatal === 0 || Date.now() - this.lastFatal < 100 || !(await isUp())) return;
    this.timeline.passed(this.startKey, Date.now());
    this.lastFatal = 0;
  }

  private async reportEnd(): Promise<void> {
    this.timeline.forget(
      ({ subjects }) => subjects.includes(this.buildKey) || subjects.includes(`${this.buildKey} pulse`),
    );
    if (this.job.ending?.reason || this.attached) return;
    await this.log?.catchUp();
    const lastWords = this.lastFatal > 0 ? '' : ` Its last output: ${oneLine(this.job.output.tail(2), 200) || 'none'}`;
    const message = `${this.plan.name} is down: ${this.job.id} ${this.job.state}. start_dev_server starts it again.${lastWords}`;
    const report = { service: this.plan.name, verified: true, check: this.startKey };
    this.timeline.report({ source: 'server', severity: 'error', message }, report);
  }
}
