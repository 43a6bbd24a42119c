import { counted, lines, listed } from '../../core/text.ts';
import { CHECK_KINDS } from '../../project/abilities/checker.ts';
import { count, packageName } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';
import { inspectProject, type Inspection } from '../../workflows/fix-loop/inspection.ts';
import { packagesText } from './package-text.ts';

function checksText({ checks }: Inspection): string {
  const kinds = CHECK_KINDS.map((kind) => {
    const planned = checks.filter((check) => check.kind === kind);
    const tools = new Set(planned.map(({ tool, problem }) => (problem ? `${tool} (cannot run now)` : tool)));
    return `${kind}: ${listed([...tools], 4) || 'none'}`;
  });
  return `checks: ${kinds.join('; ')}`;
}

function inspectionText(inspection: Inspection): string {
  const { packages, checks, tests, configFiles, tree } = inspection;
  return lines(
    packagesText(packages),
    checksText(inspection),
    checks.find(({ problem }) => problem)?.problem,
    tests.count > 0 ? `${counted(tests.count, 'file')} of tests, such as ${listed(tests.examples)}` : 'no test files',
    configFiles.length > 0 && `config: ${listed(configFiles, 30)}`,
    tree,
  );
}

export const inspectionTools: Tool[] = [
  defineTool({
    name: 'inspect_project',
    effect: 'read',
    description:
      'A first look at a project: stacks, scripts, test runner, linter, type checker, config files and folders.',
    keywords: 'overview structure tree layout explore orient',
    input: { depth: count(2, 10), package: packageName },
    run: ({ depth, package: name }, app) => inspectProject(app, name, depth),
    text: inspectionText,
  }),
];
