import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { askServer } from '../../../core/local-http.ts';
import type { Job } from '../../../core/runner/job.ts';
import { duration } from '../../../core/text.ts';
import type { Launched, ServicePlan } from '../../../project/abilities/dev-server.ts';
import { Probes } from '../../probes/probes.ts';
import { Compose } from '../compose/compose.ts';
import { serviceReport } from '../compose/failure.ts';
import type { Container } from '../container.ts';
import { Containers } from '../containers.ts';
import { ContainerLogs } from '../logs.ts';
import { hostMayRun, phpComposeFiles, type PhpPlace } from './place.ts';
import { ProbeMounts } from './probe-mounts.ts';
import { containerOf, locate, startStack, webPortOf, type WebPort } from './stack.ts';

type Request = Parameters<NonNullable<ServicePlan['launch']>>[0];

const POLL_MS = 200;
const BAD_GATEWAY = 502;
const ON_HOST = 'To use the PHP of the host, ask the user to set phpRuns to "host".';

/** Waits until the app answers HTTP. A web server answers 502 until PHP is up behind it. */
async function answer(
  app: App,
  place: PhpPlace,
  web: WebPort,
  timeoutMs: number,
  call: Call,
): Promise<Pick<Launched, 'url' | 'status'>> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(POLL_MS)) {
    const container = await containerOf(app, place, web.service, call);
    if (!container) throw new ToolError(`${web.service} of ${place.files.name} has no container.`);
    const port = container.ports.find((published) => published.container === web.target)?.host;
    if (!port) throw new ToolError(await serviceReport(app, container, `serves nothing on port ${web.target}`, call));
    const url = `http://localhost:${port}`;
    const reply = await askServer(url, {
      timeoutMs,
      maxBytes: 0,
      signal: call.signal,
      headers: { accept: 'text/html' },
    });
    const isLate = Date.now() > deadline;
    if (reply && (reply.status !== BAD_GATEWAY || isLate)) return { url, status: reply.status };
    if (isLate)
      throw new ToolError(
        await serviceReport(app, container, `did not answer HTTP within ${duration(timeoutMs)}`, call),
      );
  }
}

/** A job with the log of the PHP container. Stopping it removes what this server started of the stack. */
async function jobOf(app: App, { files }: PhpPlace, container: Container, isOurs: boolean): Promise<Job> {
  const logs = app.use(ContainerLogs);
  const log = await logs.stream(container, Date.now());
  const job = app.runner.track({
    label: isOurs ? files.upText : `the user's ${container.service}`,
    container: container.service,
    async halt(force) {
      try {
        if (isOurs) await app.use(Compose).down(files, false, undefined, force);
      } finally {
        await log.stop();
      }
    },
  });
  // For the app's log files, which are followed into this job as well.
  job.output.rewrite = log.output.rewrite;
  log.output.rewrite = undefined;
  log.output.onChunk(({ stream, text }) => job.output.write(stream, text));
  logs.servers.add(container.containerId);
  void log.ended.then(() => {
    logs.servers.delete(container.containerId);
    job.finish({ exitCode: null });
  });
  return job;
}

async function launch(app: App, place: PhpPlace, request: Request, call: Call): Promise<Launched> {
  const { files, service } = place;
  const web = webPortOf(place);
  if (!web) throw new ToolError(`${files.name} publishes no HTTP port for ${service}. Add one under ports. ${ON_HOST}`);
  const before = await containerOf(app, place, web.service, call);
  if (before?.status !== 'running') await startStack(app, place, request, call);
  const answered = await answer(app, place, web, request.timeoutMs, call);
  const php = await containerOf(app, place, service, call);
  if (php?.status !== 'running') throw new ToolError(`${service} is not running. Call docker_compose_up.`);
  const isOurs = app.use(Containers).owns(php);
  const probeFolder = app.use(ProbeMounts).folderOf(php);
  if (!probeFolder && !app.settings.noProbes)
    app
      .use(Probes)
      .noteUnobserved(
        `[${service}] not observed: the inside of requests, since its container was started without a probe`,
      );
  return { ...answered, job: await jobOf(app, place, php, isOurs), attached: !isOurs, probeFolder };
}

/** Turns the plan of a PHP server into one that starts the project's containers, if that is where its PHP runs. */
export async function withPhpContainer(app: App, plan: ServicePlan, call: Call): Promise<ServicePlan> {
  const { pkg, script, stacks } = plan;
  const isPhp = script === undefined && stacks.some(({ dev }) => dev?.isPhp);
  const files = isPhp && phpComposeFiles(app, pkg.dir);
  if (!files) return plan;
  const found = await locate(app, pkg.dir, call).catch((error: unknown) => {
    if (!(error instanceof ToolError)) throw error;
    // Under a wrapper such as Sail, .env names its services by host names that only the containers know.
    if (!files.wrapper && hostMayRun(app, 'php')) return undefined;
    throw new ToolError(`This app runs in the containers of ${files.name}. ${error.message} ${ON_HOST}`);
  });
  return found ? { ...plan, launch: (request, during) => launch(app, found.place, request, during) } : plan;
}
