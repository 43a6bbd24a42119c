import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { commandText, type Command } from '../../../core/runner/command.ts';
import { isInside } from '../../../core/workspace.ts';
import { Folder } from '../../../project/folder.ts';
import { Frameworks } from '../../../project/framework.ts';
import type { Container } from '../container.ts';
import { commandIn } from '../exec.ts';
import { ContainerLogs } from '../logs.ts';
import { hostMayRun, isPhpOnPath, phpComposeFiles, type PhpPlace } from './place.ts';
import { ReportFiles } from './report-files.ts';
import { containerOf, locate, startStack } from './stack.ts';

const ROUTED = new Set(['php', 'composer']);

/** Not a scaffold's empty folder, nor a scratch folder of ours. */
function isInPhpProject(app: App, { cwd }: Command): boolean {
  const { workspace, store } = app;
  const consoles = app.use(Frameworks).facts(({ dev, commands }) => (dev?.isPhp ? commands?.console?.file : undefined));
  const folders = new Folder(workspace, cwd).lineage();
  return (
    !isInside(store.path('').absolute, cwd.absolute) && folders.some((one) => one.first('composer.json', ...consoles))
  );
}

async function started(app: App, place: PhpPlace, call?: Call): Promise<Container> {
  const { service, files } = place;
  const mayStart = !call?.readOnly && !app.settings.readOnly;
  for (const idle of mayStart ? [undefined, service] : []) {
    await startStack(app, place, { services: [service], idle }, call);
    const container = await containerOf(app, place, service, call);
    if (container?.status === 'running') return container;
  }
  throw new ToolError(`PHP runs in ${service} of ${files.name}, which is not running. Call start_dev_server first.`);
}

/** Undefined when the host is to run the program. */
async function containerFor(
  app: App,
  { program, cwd }: Command,
  call?: Call,
): Promise<[PhpPlace, Container] | undefined> {
  const hasStandIn = hostMayRun(app, program);
  const found = await locate(app, cwd, call).catch((error: unknown) => {
    if (!(error instanceof ToolError)) throw error;
    if (hasStandIn) return undefined;
    throw new ToolError(`${program} could not run in the project's container. ${error.message}`);
  });
  if (!found) return undefined;
  const { place, container } = found;
  if (container?.status === 'running') return [place, container];
  return hasStandIn && isPhpOnPath() ? undefined : [place, await started(app, place, call)];
}

/** The Runner's router: sends PHP and Composer to the app's container, where the project has its PHP there. */
export async function routePhp(app: App, command: Command, call?: Call): Promise<Command | undefined> {
  const { program, args, cwd, env = {} } = command;
  if (!ROUTED.has(program) || !isInPhpProject(app, command) || !phpComposeFiles(app, cwd)) return undefined;
  const [place, container] = (await containerFor(app, command, call)) ?? [];
  if (!place || !container) return undefined;

  const paths = app.use(ContainerLogs).pathsOf(container);
  const workdir = paths.inside(cwd.absolute);
  if (workdir === undefined) {
    const folder = path.basename(cwd.absolute);
    throw new ToolError(`${place.service} does not mount ${folder}, so it would run old code. Add it to its volumes.`);
  }
  const reports = new ReportFiles(app, container, paths);
  const translated = (text: string): string => paths.toContainer(reports.redirect(text));
  const variables = Object.entries({ NO_COLOR: '1', ...env }).map(([name, value]) => [
    name,
    value && translated(value),
  ]);
  const inContainer = commandIn(app, container, [program, ...args.map(translated)], {
    workdir,
    user: place.files.wrapper?.user,
    env: Object.fromEntries(variables) as Command['env'],
    rewrite: (text) => paths.toHost(text),
    collect: () => reports.collect(),
  });
  return { ...inContainer, cwd, label: commandText(command) };
}
