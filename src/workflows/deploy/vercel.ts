import { symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import ignore from 'ignore';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { isObject } from '../../core/json.ts';
import type { Command } from '../../core/runner/command.ts';
import { lines } from '../../core/text.ts';
import { isInside } from '../../core/workspace.ts';
import type { Package } from '../../project/package.ts';
import { Repository } from '../../source/git/repository.ts';
import { cleanCopy } from '../../source/outgoing/clean-copy.ts';
import { privateFiles, type Outgoing } from '../../source/outgoing/private-files.ts';
import { deliveredBy, type Delivery, type SettingOf } from './delivery.ts';
import { linkedFolder, linkIn } from './links.ts';
import { hostingCli } from './programs.ts';

interface Link {
  /** What is uploaded: the package, or the repository that it is linked through. */
  folder: string;
  orgId: string;
  projectId: string;
}

const REPO_LINK = '.vercel/repo.json';
/** Part of what the CLI never uploads. It does not read .gitignore, and knows no other env file. */
const NEVER_UPLOADED = '.git .vercel .next .cache .yarn/cache node_modules .venv venv .env.local .env.*.local'.split(
  ' ',
);
const URL_PATTERN = /https:\/\/[\w.-]+\.vercel\.app\b/;

function repoLinkOf(own: string): Record<string, unknown> {
  const folder = linkedFolder(own, REPO_LINK);
  if (!folder) return {};
  const { projects, orgId } = linkIn(folder, REPO_LINK);
  const holding = (Array.isArray(projects) ? projects : [])
    .filter(isObject)
    .filter(({ directory }) => isInside(path.join(folder, String(directory)), own));
  const depth = Math.max(...holding.map(({ directory }) => String(directory).length));
  const [project, rival] = holding.filter(({ directory }) => String(directory).length === depth);
  return project && !rival ? { folder, orgId: project.orgId ?? orgId, projectId: project.id } : {};
}

/** Without a link, the CLI would make a project, or take any that has the folder's name. */
function linkOf({ dir, name }: Package): Link {
  const { VERCEL_ORG_ID, VERCEL_PROJECT_ID } = process.env;
  const links = [
    { orgId: VERCEL_ORG_ID, projectId: VERCEL_PROJECT_ID },
    linkIn(dir.absolute, '.vercel/project.json'),
    repoLinkOf(dir.absolute),
  ];
  const link = links.find(({ orgId, projectId }) => orgId && projectId);
  if (link) return { folder: dir.absolute, ...link } as Link;
  throw new ToolError(
    `${name} is not linked to a Vercel project. Ask the user to run vercel link there, or to set VERCEL_ORG_ID and VERCEL_PROJECT_ID.`,
  );
}

function uploadOf(folder: string): Outgoing {
  const own = textOf(path.join(folder, '.vercelignore')) || textOf(path.join(folder, '.nowignore')) || '';
  const rules = ignore({ allowRelativePaths: true }).add(NEVER_UPLOADED).add(own.replace(/^\.\//gm, ''));
  return { folder, skips: (relative) => rules.ignores(relative) };
}

async function assertPreviewStaysOne(app: App, cli: Omit<Command, 'args'>, call: Call): Promise<void> {
  const { ok, job } = await app.runner.run({ ...cli, args: ['list', '--environment=production'] }, call);
  if (!ok) throw new ToolError(lines(`Nothing was deployed: ${job.label} ${job.state}.`, job.output.tail(10)));
  if (job.output.lines({ stream: 'stdout' }).some((line) => line.includes('https://'))) return;
  throw new ToolError(
    "Nothing was deployed: the project has no production deployment, and Vercel makes a project's first one that, so this " +
      'preview would go to production. Ask the user to make the first one, or to set "production": true in the deploy settings.',
  );
}

/** What the CLI reads without uploading it: the branch, which selects a preview's variables, and what vercel.ts imports. */
async function lendTooling(app: App, from: string, copy: string, call: Call): Promise<void> {
  const repository = await Repository.open(app, call).catch(() => undefined);
  const gitFolder = await repository?.query(['rev-parse', '--absolute-git-dir']);
  if (gitFolder) await writeFile(path.join(copy, '.git'), `gitdir: ${gitFolder}`);
  const [installed, lent] = [path.join(from, 'node_modules'), path.join(copy, 'node_modules')];
  if (statOf(installed) && !statOf(lent)) await symlink(installed, lent, 'junction');
}

export function vercelDelivery(app: App, pkg: Package, { production }: SettingOf<'vercel'>): Delivery {
  const found = hostingCli(app, pkg, 'vercel', 'vercel');
  const { folder, orgId, projectId } = linkOf(pkg);
  // Named by these variables, a project that is gone is an error. Named by its link alone, it would be made anew.
  const cli = { ...found, env: { ...found.env, VERCEL_ORG_ID: orgId, VERCEL_PROJECT_ID: projectId } };
  return {
    action: `deploy it to the vercel project ${projectId}, ${production ? 'in production' : 'as a preview'}`,
    async send(call) {
      if (!production) await assertPreviewStaysOne(app, cli, call);
      const upload = uploadOf(folder);
      const leftOut = await privateFiles(app, upload, call);
      const clean = await cleanCopy(upload, leftOut);
      try {
        if (clean.folder !== folder) await lendTooling(app, folder, clean.folder, call);
        const args = ['deploy', '--yes', ...(production ? ['--prod'] : [])];
        const label = `vercel ${args.join(' ')}`;
        if (clean.folder !== pkg.dir.absolute) args.push(`--cwd=${clean.folder}`);
        const finished = await app.runner.run({ ...cli, args, label }, call);
        return { ...deliveredBy(finished, URL_PATTERN), leftOut };
      } finally {
        await clean.remove();
      }
    },
  };
}
