import path from 'node:path';
import type { App } from '../../core/app.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { stringEntries, isObject } from '../../core/json.ts';
import { listed } from '../../core/text.ts';
import type { Package } from '../../project/package.ts';
import { cleanCopy } from '../../source/outgoing/clean-copy.ts';
import { privateFiles } from '../../source/outgoing/private-files.ts';
import { builtSite } from './built-site.ts';
import { deliveredBy, type Delivery, type SettingOf } from './delivery.ts';
import { linkedFolder, linkIn } from './links.ts';
import { hostingCli } from './programs.ts';

const LINK = '.netlify/state.json';
const NEVER_UPLOADED = /(?:^|\/)\.(?!well-known$)[^/]*$/;

/** Without a link and a terminal, the CLI would make a new site and publish there. */
function siteOf({ dir, name }: Package): string {
  const folder = linkedFolder(dir.absolute, LINK);
  const siteId = process.env.NETLIFY_SITE_ID || (folder && linkIn(folder, LINK).siteId);
  if (siteId && typeof siteId === 'string') return siteId;
  throw new ToolError(
    `${name} is not linked to a Netlify project. Ask the user to run netlify link there, or to set NETLIFY_SITE_ID.`,
  );
}

/** What netlify.toml says of the build in this context. */
async function buildSettings(pkg: Package, context: string): Promise<{ command?: string; publish?: string }> {
  const owner = pkg.lineage().find((folder) => folder.has('netlify.toml'));
  if (!owner) return {};
  const { parse } = await import('smol-toml');
  try {
    const { build, context: contexts } = parse(owner.text('netlify.toml') ?? '');
    const own = isObject(contexts) ? contexts[context] : undefined;
    const { base = '', command, publish } = { ...stringEntries(build), ...stringEntries(own) };
    return { command, publish: publish && path.join(owner.dir.absolute, base, publish) };
  } catch (error) {
    throw new ToolError(`Nothing was deployed: netlify.toml cannot be read. ${messageOf(error)}`);
  }
}

export function netlifyDelivery(app: App, pkg: Package, { production, source }: SettingOf<'netlify'>): Delivery {
  const cli = hostingCli(app, pkg, 'netlify', 'netlify-cli');
  const site = siteOf(pkg);
  const chosen = source && app.workspace.resolve(source, pkg.dir).absolute;
  // The CLI builds again, for its adapters, and would do that with the variables of the context `dev`.
  const context = production ? 'production' : 'deploy-preview';
  const url = production ? /(?<="url": *")[^"]+/ : /(?<="deploy_url": *")[^"]+/;
  return {
    action: `deploy it to the netlify project ${site}, ${production ? 'in production' : 'as a preview'}`,
    async send(call) {
      const { command, publish } = await buildSettings(pkg, context);
      const isBuilt = Boolean(command ?? pkg.script('build'));
      // The CLI knows where a framework builds to. Of any other project it would publish the sources.
      const isFramework = isBuilt && pkg.serves('frontend');
      const output = isBuilt ? builtSite(pkg) : undefined;
      const folder = chosen || publish || path.join(pkg.dir.absolute, output ?? (isFramework ? 'public' : '.'));
      const outgoing = {
        folder,
        skips: (relative: string) =>
          NEVER_UPLOADED.test(relative) || (relative === 'node_modules' && folder === pkg.dir.absolute),
      };
      const leftOut = await privateFiles(app, outgoing, call);
      // A copy would not get what the CLI's own build writes, nor follow a folder that is set on Netlify.
      if (leftOut.length > 0 && (isBuilt || !(chosen || publish || pkg.has('index.html')))) {
        const files = leftOut.map((file) => path.relative(app.workspace.root.absolute, path.join(folder, file)));
        throw new ToolError(
          `Nothing was deployed: Netlify would publish ${listed(files)}. Keep private files out of the folder that is published, or name that folder as "publish" in netlify.toml.`,
        );
      }
      const clean = await cleanCopy(outgoing, leftOut);
      const namesFolder = chosen || leftOut.length > 0 || (output && !publish && !isFramework);
      // With --site, a project that is gone is an error. By its link alone, it would be made anew.
      const args = ['deploy', '--json', `--site=${site}`, `--context=${context}`, ...(production ? ['--prod'] : [])];
      if (namesFolder) args.push(`--dir=${clean.folder}`);
      const finished = await app.runner.run({ ...cli, args }, call).finally(() => clean.remove());
      return { ...deliveredBy(finished, url), leftOut };
    },
  };
}
