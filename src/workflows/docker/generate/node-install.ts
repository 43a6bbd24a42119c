import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { stringEntries } from '../../../core/json.ts';
import type { Lines } from '../../../project/abilities/image.ts';
import type { Folder } from '../../../project/folder.ts';
import type { Package } from '../../../project/package.ts';

const LTS = 24;
const LOCKFILES = {
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
};

/** How a package's npm dependencies are installed in an image. */
export class NodeInstall {
  /** Where its dependencies are installed: the root of its monorepo, or its own folder. */
  readonly root: Folder;
  readonly manager: keyof typeof LOCKFILES;
  private readonly lockfile?: string;

  constructor(private readonly pkg: Package) {
    this.manager = pkg.nodePackageManager.name;
    const above = pkg.lineage();
    const isRoot = (folder: Folder): boolean =>
      Boolean(folder.first('pnpm-workspace.yaml', ...LOCKFILES[this.manager]) && folder === above[0]) ||
      Boolean(folder.has('pnpm-workspace.yaml') || folder.json('package.json')?.workspaces);
    this.root = above.find(isRoot) ?? pkg;
    this.lockfile = this.root.first(...LOCKFILES[this.manager]);
  }

  /** The package's folder, from the root; empty for the root itself. */
  get member(): string {
    const folder = path.relative(this.root.dir.absolute, this.pkg.dir.absolute).replaceAll(path.sep, '/');
    if (/^[\w@./-]*$/.test(folder)) return folder;
    throw new ToolError(`The folder name ${JSON.stringify(folder)} cannot go into a Dockerfile as it is. Rename it.`);
  }

  /** The pinned major version, else the newest long-term one that `engines` allows. */
  get image(): string {
    const pinned = /^v?(\d\d)\b/.exec(this.root.text('.nvmrc') ?? this.root.text('.node-version') ?? '')?.[1];
    const range = stringEntries(this.pkg.json('package.json')?.engines).node ?? '';
    const named = [...range.matchAll(/(?<![.\d]|< ?)\d\d\b/g)].map(Number);
    const isOpen = named.length === 0 || (range.includes('>') && !range.includes('<'));
    return `node:${pinned ?? Math.max(...named, isOpen ? LTS : 0)}-slim`;
  }

  /** A token in .npmrc must not reach the image. */
  get ignore(): string[] {
    return /_auth|_password/.test(this.root.text('.npmrc') ?? '') ? ['.npmrc'] : [];
  }

  /** Puts the package manager in the image. */
  get tooling(): string | false {
    if (this.manager === 'bun') return 'RUN npm install --global bun';
    return this.manager !== 'npm' && 'RUN npm install --global --force corepack && corepack enable';
  }

  get install(): string {
    if (!this.lockfile) return `${this.manager} install`;
    if (this.manager === 'npm') return 'npm ci';
    return `${this.manager} install ${this.root.has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile'}`;
  }

  /** Removes the dev dependencies, where the manager can. */
  get prune(): string | false {
    if (this.manager === 'npm') return 'npm prune --omit=dev';
    return this.manager === 'pnpm' && !this.member && 'CI=true pnpm prune --prod --ignore-scripts';
  }

  /** Installs and builds in /app. */
  buildStage(): Lines {
    const { pkg, member } = this;
    const manifests = ['package.json', this.lockfile, this.ignore.length === 0 && this.root.first('.npmrc')];
    const steps = this.needsSource
      ? ['COPY . .', `RUN ${this.install}`]
      : [`COPY ${manifests.filter(Boolean).join(' ')} ./`, `RUN ${this.install}`, 'COPY . .'];
    return [
      `FROM ${this.image} AS build`,
      'WORKDIR /app',
      this.tooling,
      steps,
      member && `WORKDIR /app/${member}`,
      pkg.script('build') && `RUN ${this.manager} run build`,
    ];
  }

  /** Whether installing reads more than the manifests, so that it cannot be cached apart from the source. */
  private get needsSource(): boolean {
    const marks = /"(?:(?:pre|post)?install|prepare|workspaces|patchedDependencies)" *:|"(?:file|link):/;
    return (
      marks.test(this.root.text('package.json') ?? '') || Boolean(this.root.first('pnpm-workspace.yaml', '.yarnrc.yml'))
    );
  }
}
