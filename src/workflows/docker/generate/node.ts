import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { stringEntries } from '../../../core/json.ts';
import type { Package } from '../../../project/package.ts';
import { siteFolder } from '../../../frameworks/static/index.ts';
import { NodeInstall } from './node-install.ts';
import { execForm, type Lines, type Recipe } from './instructions.ts';

const USUAL_PORT = 3000;
const NGINX_PORT = 8080;

const configOf = (pkg: Package, tool: string): string =>
  pkg.text(pkg.matching(new RegExp(`^${tool}\\.config\\.`)) ?? '') ?? '';

/** `fallback` is what nginx tries for a path that is no file. */
function nginxStage(copy: string, fallback: string): Lines {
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

export function staticRecipe(pkg: Package): Recipe {
  const copy = `COPY ${siteFolder(pkg) ?? '.'} /usr/share/nginx/html`;
  return { stack: 'static', port: NGINX_PORT, stages: [nginxStage(copy, '=404')] };
}

function nodeStage({ image }: NodeInstall, port: number, steps: Lines, command: string[]): Lines {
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

const fromBuild = (source: string, target = '.'): string => `COPY --from=build --chown=node:node ${source} ${target}`;

/** The built app with its node_modules. */
function wholeApp(install: NodeInstall, port: number, command: string[], needsDevPackages: boolean): Lines[] {
  const { member, prune } = install;
  return [
    [...install.buildStage(), !needsDevPackages && prune && `RUN ${member && 'cd /app && '}${prune}`],
    nodeStage(install, port, [fromBuild('/app'), member && `WORKDIR /app/${member}`], command),
  ];
}

function builtSite(install: NodeInstall, folder: string, fallback: string): Pick<Recipe, 'stages' | 'port'> {
  const copy = `COPY --from=build ${path.posix.join('/app', install.member, folder)} /usr/share/nginx/html`;
  return { port: NGINX_PORT, stages: [install.buildStage(), nginxStage(copy, fallback)] };
}

function nextRecipe(pkg: Package, install: NodeInstall): Omit<Recipe, 'stack'> {
  const output = /^(?!\s*\/\/).*\boutput: *["'](\w+)["']/m.exec(configOf(pkg, 'next'))?.[1];
  if (output === 'export') return builtSite(install, 'out', '=404');
  if (output !== 'standalone' || install.member) {
    const stages = wholeApp(install, USUAL_PORT, ['npx', 'next', 'start'], pkg.has('next.config.ts'));
    return {
      port: USUAL_PORT,
      stages,
      notes: output ? [] : ["output: 'standalone' in the Next config allows a far smaller image."],
    };
  }
  const steps = [
    'ENV HOSTNAME=0.0.0.0',
    fromBuild('/app/.next/standalone'),
    fromBuild('/app/.next/static', '.next/static'),
    pkg.has('public') && fromBuild('/app/public', 'public'),
  ];
  return {
    port: USUAL_PORT,
    stages: [install.buildStage(), nodeStage(install, USUAL_PORT, steps, ['node', 'server.js'])],
  };
}

function nuxtRecipe(install: NodeInstall): Omit<Recipe, 'stack'> {
  const copy = fromBuild(path.posix.join('/app', install.member, '.output'));
  const server = nodeStage(install, USUAL_PORT, [copy], ['node', 'server/index.mjs']);
  return { port: USUAL_PORT, stages: [install.buildStage(), server] };
}

function serverRecipe(pkg: Package, install: NodeInstall): Omit<Recipe, 'stack'> {
  const start = pkg.script('start:prod') ?? pkg.script('start');
  const planned = pkg.stacks.find(({ stack }) => stack.target === 'backend')?.stack.dev?.plan?.(pkg);
  const entry = planned?.command(undefined).args[0] ?? (pkg.npmDependency('@sveltejs/adapter-node') && 'build');
  const runner = entry?.endsWith('ts') && pkg.npmDependency('tsx') ? 'npx tsx' : 'node';
  const startsServer = start && !/^vite\b/.test(start.text);
  const text = startsServer ? start.text : entry && `${runner} ${entry}`;
  if (!text) throw new ToolError(`${pkg.name} has no "start" script, so how it starts is not known. Add one.`);
  // Without npm in between, the server gets the signal to stop.
  const isPlain = !startsServer || (/^node(?: [\w./=-]+)+$/.test(text) && !pkg.script(`pre${start.name}`));
  const command = isPlain ? text.split(' ') : ['npm', 'run', start.name];
  const devPackages = Object.keys(stringEntries(pkg.json('package.json')?.devDependencies));
  const source = pkg.text(entry ?? '') ?? '';
  const port = Number(
    /(?:\bport\b[^\n;]{0,40}?(?:\|\||\?\?|[=:])|\.listen\() *["']?(\d{4,5})\b/i.exec(source)?.[1] ?? USUAL_PORT,
  );
  const staysOnLoopback =
    source !== '' &&
    (pkg.uses('fastify') ? !/\bhost\b/i.test(source) : /listen\(.*(?:localhost|127\.0\.0\.1)["'],/.test(source));
  return {
    port,
    stages: wholeApp(
      install,
      port,
      command,
      text.split(/[\s/=]+/).some((word) => devPackages.includes(word)),
    ),
    notes: staysOnLoopback ? [`${entry} listens on localhost only. In a container it must listen on 0.0.0.0.`] : [],
  };
}

function recipeOf(pkg: Package, install: NodeInstall): Recipe {
  if (pkg.uses('next')) return { stack: 'next', ...nextRecipe(pkg, install) };
  if (pkg.uses('nuxt')) return { stack: 'nuxt', ...nuxtRecipe(install) };
  const hasServer =
    pkg.serves('backend') || ['@sveltejs/adapter-node', '@react-router/serve'].some((name) => pkg.npmDependency(name));
  if (hasServer || !pkg.uses('vite', 'cra')) return { stack: 'node', ...serverRecipe(pkg, install) };
  const usual = pkg.uses('cra') || pkg.npmDependency('@sveltejs/kit') ? 'build' : 'dist';
  const folder = /\boutDir: *["']([\w./-]+)["']/.exec(configOf(pkg, 'vite'))?.[1] ?? usual;
  return { stack: pkg.uses('cra') ? 'cra' : 'vite', ...builtSite(install, folder, '/index.html') };
}

export function nodeRecipe(pkg: Package): Recipe {
  const install = new NodeInstall(pkg);
  const recipe = recipeOf(pkg, install);
  if (recipe.stack !== 'node' && !pkg.script('build'))
    throw new ToolError(`${pkg.name} has no "build" script. Add one.`);
  const built = pkg.script('build') ? [path.posix.join(install.member, 'dist')] : [];
  const caches = pkg.workspace.kinds.buildFolders.map((name) => `**/${name}`);
  return { ...recipe, context: install.root.dir, ignore: [...caches, ...built, ...install.ignore] };
}
