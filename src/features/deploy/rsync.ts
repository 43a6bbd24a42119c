import path from 'node:path';
import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { entriesOf } from '../../core/files.ts';
import { CONFIG_FILE } from '../../core/settings/definitions.ts';
import { counted } from '../../core/text.ts';
import { destinationOf, isInside, type WorkspacePath } from '../../core/workspace.ts';
import type { Package } from '../project/package.ts';
import { deliveredBy, type Delivery, type SettingOf } from './delivery.ts';

/** Neither sent nor, at the destination, deleted. */
const PRIVATE = [
  '.git',
  '.web-dev-mcp',
  CONFIG_FILE,
  '.env',
  '.env.*',
  '*.pem',
  '*.key',
  '.npmrc',
  'auth.json',
  '.ssh',
];
/** What belongs to one machine, when the whole project is sent: a development database must not replace the real one. */
const LOCAL_STATE = [
  'node_modules',
  '/storage',
  '/writable',
  '/var',
  '/bootstrap/cache/*',
  '/public/hot',
  '*.sqlite',
  '*.sqlite3',
];
const BUILD_FOLDERS = ['dist', 'build', 'out', '.output/public'];
const REMOTE = /^(?:rsync:\/\/|[^/\\:]{2,}:)/;

/** The built site of a front end, and otherwise the whole package. */
function sourceOf(app: App, pkg: Package, source: string | undefined): WorkspacePath {
  const site = pkg.serves('backend') ? undefined : BUILD_FOLDERS.find((folder) => pkg.has(`${folder}/index.html`));
  return app.workspace.resolve(source ?? site ?? '.', pkg.dir);
}

export function rsyncDelivery(app: App, pkg: Package, setting: SettingOf<'rsync'>): Delivery {
  const { workspace, runner } = app;
  const isRemote = REMOTE.test(setting.destination);
  const destination = isRemote
    ? setting.destination
    : destinationOf(path.resolve(workspace.root.absolute, setting.destination));
  if (!isRemote && isInside(destination, workspace.root.absolute)) {
    throw new ToolError(`The destination ${destination} holds the workspace itself. Ask the user to change it.`);
  }
  const deleting = setting.delete ? ', deleting the other files there' : '';
  return {
    action: `copy it to ${destination} with rsync${deleting}`,
    async send(call) {
      // Looked for only now, since the build makes it.
      const source = sourceOf(app, pkg, setting.source);
      if (entriesOf(source.absolute).length === 0) {
        throw new ToolError(`Nothing was deployed: ${source.relative} is missing or empty after the build.`);
      }
      const excluded = [
        ...PRIVATE,
        ...(source.absolute === pkg.dir.absolute ? LOCAL_STATE : []),
        ...(!isRemote && isInside(source.absolute, destination)
          ? [`/${path.relative(source.absolute, destination)}`]
          : []),
        ...(setting.exclude ?? []),
      ];
      const options = ['-rlpt', '--checksum', '--safe-links', '--delay-updates', '--stats', '--no-human-readable'];
      const filters = [
        ...excluded.map((pattern) => `--exclude=${pattern}`),
        ...(setting.delete ? ['--delete-after'] : []),
      ];
      const args = [...options, ...filters, '--', './', destination];
      const label = `rsync ${source.relative}/ to ${destination}`;
      const finished = await runner.run({ program: 'rsync', args, cwd: source, label }, call);
      const { job, ok } = finished;
      if (!ok)
        return { ...deliveredBy(finished), output: job.output.lines({ stream: 'stderr' }).slice(-10).join('\n') };
      const total = (name: RegExp): number => Number(name.exec(job.output.tail(30))?.[1] ?? 0);
      const [sent, deleted] = [total(/files transferred: (\d+)/), total(/deleted files: (\d+)/)];
      return { ok, processId: job.id, outcome: `${label}: ${counted(sent, 'file')} sent, ${deleted} deleted` };
    },
  };
}
