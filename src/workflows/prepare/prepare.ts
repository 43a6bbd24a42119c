import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { distinct } from '../../core/grouped.ts';
import { Queue } from '../../core/waiting.ts';
import type { AppSetup, EnvFacts } from '../../project/abilities/setup.ts';
import { Frameworks, loadAll } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { Project } from '../../project/project.ts';
import { lacksInstall } from '../../project/unprepared.ts';
import { envFileVariables } from '../test-databases/variables.ts';
import { ENV_FILES, prepareEnvFiles, type MadeKeys } from './env-files.ts';
import { installPackages } from './install.ts';
import { prepareDatabases } from './migrate.ts';
import { Preparation, within, type PrepareRequest } from './preparation.ts';
import { ensureServer, serversIn } from './servers.ts';
import { isDone, markDone } from './stamps.ts';

/** Two calls at once would each find the same things missing. */
class Turns extends Queue {}

/** A named package comes with the siblings that it depends on, one of which often holds the database. */
function withSiblings(named: Package, all: Package[]): Package[] {
  const wanted = new Set([named]);
  for (const pkg of wanted) for (const other of all) if (pkg.npmDependency(other.name)) wanted.add(other);
  return distinct([...wanted].toReversed(), ({ dir }) => dir.relative);
}

const envFactsOf = (pkg: Package, setups: AppSetup[]): EnvFacts =>
  setups.reduceRight<EnvFacts>((facts, setup) => ({ ...facts, ...setup.env?.(pkg) }), {});

async function generateCode(
  preparation: Preparation,
  pkg: Package,
  setups: AppSetup[],
  isFresh: boolean,
): Promise<boolean> {
  const { app, request } = preparation;
  for (const { command, inputs, output } of setups.flatMap((setup) => setup.generated?.(pkg) ?? [])) {
    const work = `generate ${pkg.dir.relative} ${command.args.join(' ')}`;
    const files = inputs.map((name) => path.join(pkg.dir.absolute, name));
    if (!isFresh && (!output || pkg.has(output)) && (await isDone(app, work, files))) continue;
    if (!(await preparation.run(command))) return false;
    if (!request.dryRun) await markDone(app, work, files);
  }
  return true;
}

async function startServers(preparation: Preparation, pkg: Package, setups: AppSetup[]): Promise<void> {
  const written = Object.entries(envFileVariables(pkg, envFactsOf(pkg, setups).files ?? ENV_FILES));
  const variables = Object.fromEntries(written.map(([key, value]) => [key, process.env[key] ?? value]));
  const servers = [...serversIn(variables), ...setups.flatMap((setup) => setup.servers?.(variables) ?? [])];
  for (const server of distinct(servers, ({ kind, host, port }) => [kind, host, port].join()))
    await preparation.attempt(() => ensureServer(preparation, pkg, server));
}

async function prepareAll(preparation: Preparation): Promise<void> {
  const { app, request } = preparation;
  const project = app.use(Project);
  const known = await loadAll(app.use(Frameworks).facts(({ setup }) => setup));
  const setupsOf = (pkg: Package): AppSetup[] => known.filter((setup) => setup.applies(pkg));
  const listed = await project.packages();
  const wanted = request.package === undefined ? listed : withSiblings(await project.named(request.package), listed);
  const byFolder = (packages: Package[]): Package[] => distinct(packages, ({ dir }) => dir.relative);

  // An install's hooks may need the variables, and the root's often serve its members and its compose file.
  const made: MadeKeys = new Map();
  for (const pkg of byFolder([project.owning('.'), ...wanted]))
    await preparation.attempt(() => prepareEnvFiles(preparation, pkg, envFactsOf(pkg, setupsOf(pkg)), made));
  const lacksEnv = request.dryRun && preparation.steps.length > 0;
  const outcomes = await installPackages(preparation, wanted, byFolder([...listed, ...wanted]));

  let hasSeeder = false;
  const unforeseen: Package[] = [];
  for (const { dir } of wanted.filter((one) => outcomes.get(one.dir.relative) !== 'failed')) {
    await preparation.attempt(async () => {
      // Read anew, with what has been written since.
      const pkg = await project.named(dir.relative);
      const setups = setupsOf(pkg);
      const isFresh = outcomes.get(dir.relative) === 'installed';
      if (!(await generateCode(preparation, pkg, setups, isFresh))) return;
      if (request.dryRun && (lacksEnv || lacksInstall(pkg))) {
        unforeseen.push(pkg);
        return;
      }
      await startServers(preparation, pkg, setups);
      hasSeeder = (await prepareDatabases(preparation, pkg, setups)) || hasSeeder;
    });
  }
  const [first, second] = unforeseen;
  if (first)
    preparation.steps.push(
      `would then start the servers that it needs, and migrate its database if it has one${second ? ' (in each package)' : within(first)}`,
    );
  if (request.seed && !hasSeeder && !first && preparation.isReady)
    preparation.notes.push('Nothing was seeded: no seeder was found.');
}

/** Takes a project from a clone to where its dev server can start. */
export function prepareProject(app: App, request: PrepareRequest, call: Call): Promise<Preparation> {
  return app.use(Turns).run(async () => {
    const preparation = new Preparation(app, request, call);
    await prepareAll(preparation);
    return preparation;
  });
}
