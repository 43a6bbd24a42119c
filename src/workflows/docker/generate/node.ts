import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { stringEntries } from '../../../core/json.ts';
import type { Lines, Recipe } from '../../../project/abilities/image.ts';
import type { Package } from '../../../project/package.ts';
import { execForm } from './instructions.ts';
import { NodeInstall, WITH_BUN } from './node-install.ts';

export const NODE_PORT = 3000;
export const NGINX_PORT = 8080;

/** The part of a recipe that differs between apps that Node builds. */
export type Build = Pick<Recipe, 'stages' | 'port' | 'notes' | 'service'>;

/** `fallback` is what nginx tries for a path that is no file. */
export function nginxStage(copy: string, fallback: string): Lines {
  const site = `server { listen ${NGINX_PORT}; absolute_redirect off; root /usr/share/nginx/html; location / { try_files $uri $uri.html $uri/ ${fallback}; } }`;
  return [
    'FROM nginxinc/nginx-unprivileged:stable-alpine',
    'USER root',
    `RUN echo '${site}' >/etc/nginx/conf.d/default.conf`,
    copy,
    'USER nginx',
    `EXPOSE ${NGINX_PORT}`,
  ];
}

export function nodeStage({ image }: NodeInstall, port: number, steps: Lines, command: string[]): Lines {
  return [
    `FROM ${image}`,
    `ENV NODE_ENV=production HOST=0.0.0.0 PORT=${port}`,
    'WORKDIR /app',
    ...steps,
    'USER node',
    `EXPOSE ${port}`,
    `CMD ${execForm(...command)}`,
  ];
}

export const fromBuild = (source: string, target = '.'): string =>
  `COPY --from=build --chown=node:node ${source} ${target}`;

/** The built app with its node_modules. */
export function wholeApp(
  install: NodeInstall,
  port: number,
  command: string[],
  needsDevPackages: boolean,
  programs: string[] = [],
): Lines[] {
  const { member, prune } = install;
  return [
    [...install.buildStage(), !needsDevPackages && prune && `RUN ${member && 'cd /app && '}${prune}`],
    nodeStage(install, port, [programs, fromBuild('/app'), member && `WORKDIR /app/${member}`], command),
  ];
}

export function builtSite(install: NodeInstall, folder: string, fallback: string): Build {
  const copy = `COPY --from=build ${path.posix.join('/app', install.member, folder)} /usr/share/nginx/html`;
  return {
    port: NGINX_PORT,
    stages: [install.buildStage(), nginxStage(copy, fallback)],
    service: { ignoresEnvFile: true },
  };
}

interface ServerFacts {
  /** What a build leaves to be run. */
  entry?: string;
  /** Whether this source of its entry listens on the loopback address alone. */
  isOnLoopback?: (source: string) => boolean;
}

function serverBuild(pkg: Package, install: NodeInstall, facts: ServerFacts): Build {
  const start = pkg.script('start:prod') ?? pkg.script('start');
  const planned = pkg.frameworks.find(({ target }) => target === 'backend')?.dev?.plan?.(pkg);
  const entry = planned?.command(undefined).args[0] ?? facts.entry;
  const needsBun =
    install.manager === 'bun' && (entry?.endsWith('ts') || /\bBun\.|["']bun:/.test(pkg.text(entry ?? '') ?? ''));
  const runner = entry?.endsWith('ts') && pkg.npmDependency('tsx') ? 'npx tsx' : needsBun ? 'bun' : 'node';
  const startsServer =
    start && !pkg.frameworks.some(({ name, target }) => target === 'frontend' && start.text.split(' ')[0] === name);
  const text = startsServer ? start.text : entry && `${runner} ${entry}`;
  if (!text) throw new ToolError(`${pkg.name} has no "start" script, so how it starts is not known. Add one.`);
  // Without npm in between, the server gets the signal to stop.
  const isPlain = !startsServer || (/^(?:node|bun)(?: [\w./=-]+)+$/.test(text) && !pkg.script(`pre${start.name}`));
  const command = isPlain ? text.split(' ') : ['npm', 'run', start.name];
  const devPackages = Object.keys(stringEntries(pkg.json('package.json')?.devDependencies));
  const source = pkg.text(entry ?? '') ?? '';
  const port = Number(
    /(?:\bport\b[^\n;]{0,40}?(?:\|\||\?\?|[=:])|\.listen\() *["']?(\d{4,5})\b/i.exec(source)?.[1] ?? NODE_PORT,
  );
  const staysOnLoopback =
    source !== '' && (facts.isOnLoopback?.(source) ?? /listen\(.*(?:localhost|127\.0\.0\.1)["'],/.test(source));
  return {
    port,
    stages: wholeApp(
      install,
      port,
      command,
      text.split(/[\s/=]+/).some((word) => devPackages.includes(word)),
      startsServer ? install.programsFor(start.name) : runner === 'bun' ? [WITH_BUN] : [],
    ),
    notes: staysOnLoopback ? [`${entry} listens on localhost only. In a container it must listen on 0.0.0.0.`] : [],
  };
}

function recipeOf(stack: string, pkg: Package, build: (install: NodeInstall) => Build): Recipe {
  const install = new NodeInstall(pkg);
  const built = build(install);
  const environment = (port: number): Record<string, string> => ({ PORT: String(port), HOST: '0.0.0.0' });
  const output = [
    ...pkg.workspace.kinds.buildFolders.map((name) => `**/${name}`),
    ...(pkg.script('build') ? [path.posix.join(install.member, 'dist')] : []),
  ];
  return {
    stack,
    service: { environment },
    ...built,
    context: install.root.dir,
    ignore: [
      ...output,
      ...install.ignore,
      ...(install.isPlugAndPlay ? ['.pnp.*', '.yarn/unplugged', '.yarn/install-state.gz'] : []),
    ],
  };
}

/** For an app that its `build` script makes. */
export function builtRecipe(stack: string, pkg: Package, build: (install: NodeInstall) => Build): Recipe {
  if (!pkg.script('build')) throw new ToolError(`${pkg.name} has no "build" script. Add one.`);
  return recipeOf(stack, pkg, build);
}

export function nodeServerRecipe(pkg: Package, facts: ServerFacts = {}): Recipe {
  return recipeOf('node', pkg, (install) => serverBuild(pkg, install, facts));
}
