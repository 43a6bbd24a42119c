import path from 'node:path';
import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { entriesOf, statOf } from '../../core/files.ts';
import { CONFIG_FILE } from '../../core/settings/definitions.ts';
import { counted } from '../../core/text.ts';
import { destinationOf, isInside, type WorkspacePath } from '../../core/workspace.ts';
import type { Package } from '../../project/package.ts';
import { privateFiles } from '../../source/outgoing/private-files.ts';
import { builtSite } from './built-site.ts';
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
  '/auth.json',
  '.ssh',
];
/** What belongs to one machine, when the whole project is sent. */
const LOCAL_STATE = [
  'node_modules',
  '/storage',
  '/writable',
  '/var',
  '/bootstrap/cache/*',
  '/public/hot',
  '/public/storage',
];
/** A development database must not replace the real one, nor its journal corrupt it. */
const DATABASES = ['sqlite', 'sqlite3', 'db'].flatMap((ending) =>
  ['', '-wal', '-shm', '-journal'].map((part) => `*.${ending}${part}`),
);
/** Where a live back end keeps what its users made. What is there is sent, and nothing there is deleted. */
const UPLOADS = ['uploads', 'media', 'public/uploads', 'public/media', 'public/system'];
/** The list of changes names every file. */
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const REMOTE = /^(?:rsync:\/\/|[^/\\:]{2,}:)/;

/** The built site of a front end, and otherwise the whole package. */
function sourceOf(app: App, pkg: Package, source: string | undefined): WorkspacePath {
  const folder = source ?? builtSite(pkg);
  // A bundler's index.html is no page yet.
  if (
    !folder &&
    pkg.has('index.html') &&
    pkg.script('build') &&
    pkg.serves('frontend') &&
    !pkg.serves('backend') &&
    !pkg.uses('static')
  ) {
    throw new ToolError(
      'Nothing was deployed: the built site was not found. Ask the user to name its folder as "source" in the deploy settings.',
    );
  }
  return app.workspace.resolve(folder ?? '.', pkg.dir);
}

/** As a pattern for that one file. rsync reads a backslash as an escape only where there is a wildcard. */
function literally(file: string): string {
  return `/${/[*?[]/.test(file) ? file.replace(/[*?[\\]/g, '\\$&') : file}`;
}

/** macOS's rsync, and any whose peer is as old, has no statistic for deletions; it may still list them. */
function countsIn(output: string, deletes: boolean): string {
  const total = (name: string): number | undefined => {
    const digits = new RegExp(`^Number of ${name}: ([\\d,.]+)`, 'm').exec(output)?.[1];
    return digits === undefined ? undefined : Number(digits.replace(/\D/g, ''));
  };
  const sent = total('(?:regular )?files transferred');
  const deleted = deletes ? (total('deleted files') ?? output.match(/^\*deleting /gm)?.length) : 0;
  return [
    sent === undefined ? 'no count of sent files' : `${counted(sent, 'file')} sent`,
    deleted === undefined ? 'no count of deleted files from this rsync' : `${deleted} deleted`,
  ].join(', ');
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
      if (entriesOf(source.absolute).every(({ name }) => name.startsWith('.'))) {
        throw new ToolError(`Nothing was deployed: ${source.relative} is missing or empty after the build.`);
      }
      const isApp = source.absolute === pkg.dir.absolute || !statOf(path.join(source.absolute, 'index.html'));
      const leftOut = await privateFiles(app, { folder: source.absolute, skips: (file) => file === '.git' }, call);
      const excluded = [
        ...PRIVATE,
        ...leftOut.map(literally),
        ...(source.absolute === pkg.dir.absolute ? LOCAL_STATE : []),
        ...(isApp ? DATABASES : []),
        ...(!isRemote && isInside(source.absolute, destination)
          ? [`/${path.relative(source.absolute, destination)}`]
          : []),
        ...(setting.exclude ?? []),
      ];
      const options = ['-rlpt', '--checksum', '--safe-links', '--delay-updates', '--stats'];
      const spared = isApp && !pkg.uses('static') ? UPLOADS.flatMap((folder) => [`/${folder}`, `/${folder}/**`]) : [];
      const filters = [
        ...excluded.map((pattern) => `--exclude=${pattern}`),
        ...(setting.delete
          ? [...spared.map((pattern) => `--filter=P ${pattern}`), '--delete-after', '--itemize-changes']
          : []),
      ];
      const args = [...options, ...filters, '--', './', destination];
      const label = `rsync ${source.relative}/ to ${destination}`;
      const finished = await runner.run({ program: 'rsync', args, cwd: source, label }, call, {
        captureBytes: MAX_OUTPUT_BYTES,
      });
      const { job, ok } = finished;
      if (!ok)
        return { ...deliveredBy(finished), output: job.output.lines({ stream: 'stderr' }).slice(-10).join('\n') };
      const counts = countsIn(finished.stdout.toString(), setting.delete === true);
      return { ok, processId: job.id, outcome: `${label}: ${counts}`, leftOut };
    },
  };
}
