import { FRAMEWORKS } from '../frameworks/index.ts';
import { loadAll, type Framework } from '../project/framework.ts';

const NO_BUILD_CHECK = 'A syntax error shows only once the server loads that file.';

const checksBuild = ({ dev }: Framework): boolean => dev?.buildCheck !== undefined && !dev.hasNoBuild;

async function abilitiesOf(framework: Framework): Promise<string[]> {
  const { dev, routes, probe, generators, templates, image, checkers } = framework;
  const typeCheckers = (await loadAll([checkers])).filter(({ kind }) => kind === 'typecheck');
  const abilities = [
    dev && 'dev server',
    checksBuild(framework) ? 'build check' : undefined,
    routes && 'routes',
    ...typeCheckers.map(({ name }) => `\`${name}\``),
    probe && 'a probe of its own',
    generators && 'generators',
    templates && 'templates',
    image && 'Dockerfile',
  ];
  return abilities.filter((ability) => ability !== undefined);
}

/** For each framework that has versions: its name, those, what it adds to a package, and what it cannot do. */
export function frameworkRows(): Promise<string[][]> {
  const rows = FRAMEWORKS.filter(({ versions }) => versions).map(async (framework) => {
    const { name, versions, dev, limits = [] } = framework;
    const cannot = [...(dev && !checksBuild(framework) ? [NO_BUILD_CHECK] : []), ...limits];
    return [`\`${name}\``, `\`${versions}\``, (await abilitiesOf(framework)).join(', '), cannot.join(' ')];
  });
  return Promise.all(rows);
}
