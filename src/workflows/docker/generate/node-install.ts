import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { stringEntries } from '../../../core/json.ts';
import type { Lines } from '../../../project/abilities/image.ts';
import type { Folder } from '../../../project/folder.ts';
import type { Package } from '../../../project/package.ts';
import { publicNames } from '../public-variables.ts';

const LTS = 24;
const LOCKFILES = {
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
};

export const WITH_BUN = 'RUN npm install --global bun';
const WITH_COREPACK = 'RUN npm install --global --force corepack && corepack enable';

const calls = (program: string): RegExp => new RegExp(String.raw`(?<![\w./:-])${program}(?: |$)`, 'm');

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

  /** Under Plug'n'Play only Yarn can start the app, and its packages lie in a cache that the image would lack. */
  get isPlugAndPlay(): boolean {
    const settings = this.root.text('.yarnrc.yml');
    const isLaterYarn = settings !== undefined || /^__metadata:/m.test(this.root.text('yarn.lock') ?? '');
    return this.manager === 'yarn' && isLaterYarn && !/^nodeLinker: *['"]?(?:node-modules|pnpm)/m.test(settings ?? '');
  }

  /** The bundler writes them into the pages, so they must be there when it runs. */
  get publicArguments(): string[] {
    return publicNames(this.pkg).map((name) => `ARG ${name}`);
  }

  /** Puts in the image the programs beyond Node and npm that a script of the package calls. */
  programsFor(name: string): string[] {
    const script = this.pkg.script(name);
    const text = (script ? this.pkg.scriptChain(script) : []).map((one) => one.text).join('\n');
    return [...(calls('bunx?').test(text) ? [WITH_BUN] : []), ...(calls('pnpm').test(text) ? [WITH_COREPACK] : [])];
  }

  /** Puts the package manager in the image. */
  get tooling(): string | false {
    if (this.manager === 'bun') return WITH_BUN;
    return this.manager !== 'npm' && WITH_COREPACK;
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
      [...new Set([this.tooling, ...this.programsFor('build')])].filter((line) => line !== false),
      this.isPlugAndPlay && 'ENV YARN_NODE_LINKER=node-modules',
      steps,
      member && `WORKDIR /app/${member}`,
      pkg.script('build') && this.publicArguments,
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
