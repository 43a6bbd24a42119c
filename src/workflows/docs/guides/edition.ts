import type { App } from '../../../core/app.ts';
import { ToolError } from '../../../core/errors.ts';
import { Project } from '../../../project/project.ts';
import { dependencyOf } from '../packages/dependencies.ts';
import type { Guide } from './guide.ts';

export interface EditionScope {
  package?: string;
  version?: string;
}

export interface Edition {
  /** The branch or tag of the docs. */
  ref: string;
  /** Why that one. */
  basis: string;
}

const MASTER = 'master';

/** The edition asked for, else that of the installed framework, else that of the constraint, else the newest. */
export async function chooseEdition(app: App, guide: Guide, scope: EditionScope): Promise<Edition> {
  if (scope.version !== undefined) {
    const ref = scope.version === MASTER ? MASTER : guide.refFor(scope.version, true);
    if (ref) return { ref, basis: 'as asked' };
    throw new ToolError(
      `${JSON.stringify(scope.version)} names no ${guide.name} release. Give its number, or "${MASTER}".`,
    );
  }
  const packages = await app.use(Project).inScope(scope.package);
  const used = packages.flatMap((pkg) => guide.packages.flatMap((name) => dependencyOf(pkg, 'composer', name) ?? []));
  const framework = used.find(({ version }) => version) ?? used[0];
  const newest = guide.newest ?? MASTER;
  if (!framework) return { ref: newest, basis: `no ${guide.name} in this project` };
  const { version, declared = '' } = framework;
  const ref = guide.refFor(version ?? declared, version !== undefined || /^v?\d+\.\d+\.\d+$/.test(declared)) ?? newest;
  const where = packages.length > 1 ? ` in ${framework.owner}` : '';
  return { ref, basis: (version ? `${version} installed` : `not installed, ${declared} required`) + where };
}
