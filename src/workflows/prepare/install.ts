import path from 'node:path';
import { grouped } from '../../core/grouped.ts';
import { commandText } from '../../core/runner/command.ts';
import type { Ecosystem } from '../../project/ecosystem.ts';
import type { Package } from '../../project/package.ts';
import { installKeepingLockfile } from '../../servers/lockfiles.ts';
import { installLoss } from '../../servers/tasks.ts';
import { getManager } from './managers.ts';
import { within, type Preparation } from './preparation.ts';
import { isDone, markDone } from './stamps.ts';

/** One run of a package manager, and the packages that it serves. */
interface Install {
  owner: Package;
  ecosystem: Ecosystem;
  members: Package[];
}

export type InstallOutcome = 'unchanged' | 'installed' | 'failed';

/** A member is installed from the root that declares it, unless it has a lockfile of its own. */
async function installsOf(all: Package[]): Promise<Install[]> {
  const root = all.find(({ dir }) => dir.relative === '.');
  const pairs = all.flatMap((pkg) =>
    pkg.ecosystems
      .filter(({ install }) => install)
      .map(async (ecosystem) => {
        const hasMembers = root?.ecosystems.includes(ecosystem) && (await ecosystem.members?.(root))?.length;
        const isOwnProject = pkg.first(...(ecosystem.locking?.(pkg)?.files ?? [])) !== undefined;
        return { pkg, ecosystem, owner: root && hasMembers && !isOwnProject ? root : pkg };
      }),
  );
  return grouped(await Promise.all(pairs), ({ owner, ecosystem }) => `${ecosystem.name} ${owner.dir.relative}`).map(
    ([, group]) => ({ ...group[0], members: group.map(({ pkg }) => pkg) }),
  );
}

async function install(preparation: Preparation, { owner, ecosystem, members }: Install): Promise<InstallOutcome> {
  const { app, call, request } = preparation;
  const locking = ecosystem.locking?.(owner);
  const work = `install ${ecosystem.name} ${owner.dir.relative}`;
  const inputs = [...members, ...owner.lineageInMonorepo()].flatMap(({ dir }) =>
    [...ecosystem.manifests, ...(locking?.files ?? [])].map((name) => path.join(dir.absolute, name)),
  );
  const commands = ecosystem.install?.(owner) ?? [];
  const isCurrent = ecosystem.installState?.(owner) !== 'missing' && (await isDone(app, work, inputs));
  if (commands.length === 0 || isCurrent) return 'unchanged';
  if (!preparation.allows(await installLoss(app, { package: owner.dir.relative }, call))) return 'failed';
  for (const command of commands) {
    if (!request.dryRun) {
      const { job, ok, notes } = await installKeepingLockfile(app, { pkg: owner, command, locking }, call);
      preparation.notes.push(...notes);
      if (!ok) {
        preparation.failedJobs.push({ job });
        return 'failed';
      }
    }
    const args = command.args.filter((arg) => !/^--(?:no|disable)-/.test(arg));
    preparation.did('run', commandText({ ...command, args }) + within(owner));
  }
  if (!request.dryRun) await markDone(app, work, inputs);
  return 'installed';
}

/** Installs what the wanted packages need. Gives what became of each, by its folder. */
export async function installPackages(
  preparation: Preparation,
  wanted: Package[],
  all: Package[],
): Promise<Map<string, InstallOutcome>> {
  const isWanted = (pkg: Package): boolean => wanted.some(({ dir }) => dir.relative === pkg.dir.relative);
  const installs = (await installsOf(all)).filter(
    ({ owner, ecosystem, members }) => members.some(isWanted) && ecosystem.installState?.(owner) !== 'needless',
  );
  const outcomes = new Map<string, InstallOutcome>();
  const record = ({ members }: Install, outcome: InstallOutcome): void => {
    for (const { dir } of outcome === 'unchanged' ? [] : members)
      if (outcomes.get(dir.relative) !== 'failed') outcomes.set(dir.relative, outcome);
  };
  // All managers come first: one package's hook may call another's.
  const gotten = new Set<string>();
  for (const { owner } of installs.filter(({ ecosystem }) => ecosystem.name === 'npm'))
    await preparation.attempt(() => getManager(preparation, owner, gotten));
  for (const one of installs) record(one, (await preparation.attempt(() => install(preparation, one))) ?? 'failed');
  return outcomes;
}
