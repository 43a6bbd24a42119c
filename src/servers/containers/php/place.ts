import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { textOf } from '../../../core/files.ts';
import { findOnPath, foldersOnPath, programNotFound, searchPath } from '../../../core/runner/programs.ts';
import { listed } from '../../../core/text.ts';
import { destinationOf, isInside, type WorkspacePath } from '../../../core/workspace.ts';
import { Folder } from '../../../project/folder.ts';
import { Frameworks } from '../../../project/framework.ts';
import type { Package } from '../../../project/package.ts';
import { ComposeFiles } from '../compose/files.ts';
import type { ComposeModel, ComposeService } from '../compose/model.ts';

/** The compose service in which a package's PHP runs. */
export interface PhpPlace {
  dir: WorkspacePath;
  files: ComposeFiles;
  model: ComposeModel;
  service: string;
}

const OTHER_IMAGE =
  /(?:^|\/)(?:nginx|caddy|httpd|traefik|node|bun|mysql|mariadb|postgres|redis|phpmyadmin)\b(?!.*php)/i;
const SIDE_JOB = /queue|worker|horizon|schedul|cron|reverb|composer|migrat/i;

/** On the PATH as given: a PHP in one of the usual install folders may be one that the user does not use. */
export function isPhpOnPath(): boolean {
  return findOnPath('php', foldersOnPath()) !== undefined;
}

/** The compose files in whose containers the PHP of this folder may run. It only reads files, so it is cheap. */
export function phpComposeFiles(app: App, dir: WorkspacePath): ComposeFiles | undefined {
  const { workspace, settings } = app;
  if (settings.phpRuns === 'host') return undefined;
  const isChosen = settings.phpRuns === 'container' || settings.phpService !== undefined;
  const folders = new Folder(workspace, dir).lineage();
  const files = folders.map((folder) => ComposeFiles.in(app, folder.dir)).find(Boolean);
  if (!files && isChosen) {
    throw new ToolError(
      `PHP is set to run in a container, but ${dir.relative} has no compose file. Add one, or ask the user to change phpRuns.`,
    );
  }
  return files && (isChosen || files.wrapper || !isPhpOnPath()) ? files : undefined;
}

/** How likely a service is the one that runs the PHP in `dir`; 0 if it cannot be. */
function likelihood(app: App, name: string, service: ComposeService, dir: WorkspacePath): number {
  const { image = '', build, volumes = [], ports = [] } = service;
  const mountsIt = volumes.some(
    ({ type, source = '' }) => type === 'bind' && isInside(destinationOf(source), destinationOf(dir.absolute)),
  );
  const dockerfile = build && app.workspace.find(path.resolve(build.context ?? '', build.dockerfile ?? 'Dockerfile'));
  const bases = (dockerfile && textOf(dockerfile.absolute)?.match(/^\s*FROM\s.*/gim)) || [];
  const ofPhp = app.use(Frameworks).all.filter(({ dev }) => dev?.isPhp);
  const marks = ofPhp.flatMap((one) => [one.name, ...(one.compose ? [`${one.compose.name}-`] : [])]);
  const isPhp = new RegExp(['php|composer|fpm', ...marks].join('|'), 'i').test([name, image, ...bases].join(' '));
  const isOther =
    OTHER_IMAGE.test(image) || (!isPhp && bases.some((base) => OTHER_IMAGE.test(base.replace(/^\s*\S+\s+/, ''))));
  if (!mountsIt || isOther) return 0;
  const isSideJob =
    SIDE_JOB.test(name) ||
    ofPhp.some(({ commands }) => commands?.console && name.toLowerCase().includes(commands.console.file)) ||
    /queue:|horizon|schedule:/.test(service.command?.join(' ') ?? '');
  return 1 + (isSideJob ? 0 : 2) + (isPhp ? 4 : 0) + (ports.length > 0 ? 1 : 0);
}

/** Undefined when the PHP of this folder runs on the host. Needs the docker command, but no engine. */
export async function phpPlace(app: App, dir: WorkspacePath, call?: Call): Promise<PhpPlace | undefined> {
  const files = phpComposeFiles(app, dir);
  if (!files) return undefined;
  const { phpRuns, phpService } = app.settings;
  const model = await files.resolve(app, [], call);
  const names = Object.keys(model.services);
  const [likeliest] = Object.entries(model.services)
    .map(([name, service]) => ({ name, score: likelihood(app, name, service, dir) }))
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score);
  const ofWrapper = files.wrapper?.service ?? '';
  const service = phpService ?? (names.includes(ofWrapper) ? ofWrapper : likeliest?.name);
  if (service !== undefined && names.includes(service)) return { dir, files, model, service };
  if (service === undefined && phpRuns === 'auto') return undefined;
  const cause =
    service === undefined ? `No service of ${files.name} mounts the project` : `${files.name} has no ${service}`;
  throw new ToolError(`${cause}. Ask the user to set phpService to one of: ${listed(names)}.`);
}

/** Whether the host's own program may stand in when Docker cannot be used. */
export function hostMayRun(app: App, program: string): boolean {
  const { phpRuns, phpService } = app.settings;
  return phpRuns === 'auto' && phpService === undefined && app.runner.which(program) !== undefined;
}

export function assertPhp(app: App, pkg: Package): void {
  if (!app.runner.which('php') && !phpComposeFiles(app, pkg.dir)) throw programNotFound('php', searchPath());
}
