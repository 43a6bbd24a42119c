import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import ignore from 'ignore';
import type { App } from '../../core/app.ts';
import { textOf } from '../../core/files.ts';
import { sourceFiles } from '../../core/source-files.ts';
import { listed } from '../../core/text.ts';
import type { Workspace, WorkspacePath } from '../../core/workspace.ts';
import { ImportResolver } from '../../source/syntax/import-resolver.ts';
import { readTsconfig, type Tsconfig } from '../../source/syntax/tsconfig.ts';
import type { Step } from './planning/plan.ts';

const IMPORT = /\b(?:from|import|require) *\(? *['"]([^'"\n]{1,300})['"]/g;
const MOST_FILES_READ = 3000;
/** Lets the checkers start first, so that this work hides behind theirs. */
const HEAD_START_MS = 40;

/** Undefined if one of them cannot be read: then nothing is claimed. */
function projectsOf(steps: Step[]): Tsconfig[] | undefined {
  const projects = new Map<string, Tsconfig | undefined>();
  const add = (file: string, references: boolean): void => {
    if (projects.has(file)) return;
    const config = readTsconfig(file);
    projects.set(file, config);
    if (references) for (const next of config?.references ?? []) add(next, true);
  };
  for (const { plan } of steps) if (plan.tsconfig) add(plan.tsconfig.file, plan.tsconfig.references);
  const all = [...projects.values()];
  return all.every((config): config is Tsconfig => config !== undefined && !config.unmerged) ? all : undefined;
}

function includer(root: string, { files, include, exclude }: Tsconfig): (file: string) => boolean {
  // Anchored, a tsconfig's globs mean what those of an ignore file do.
  const matcher = (patterns: string[]): ((file: string) => boolean) => {
    const anchored = patterns.map((pattern) => `/${path.relative(root, pattern).replaceAll('\\', '/') || '**'}`);
    const rules = ignore({ allowRelativePaths: true }).add(anchored.map((rule) => rule.replace(/[[\]]/g, '\\$&')));
    return (file) => rules.ignores(file);
  };
  const [isListed, isIncluded, isExcluded] = [matcher(files), matcher(include), matcher(exclude)];
  return (file) => isListed(file) || (isIncluded(file) && !isExcluded(file));
}

/** A file that a checked one imports is checked too. */
function removeImported(workspace: Workspace, projects: Tsconfig[], covered: string[], uncovered: Set<string>): void {
  const aliases = projects.flatMap((project) => project.aliases);
  const resolver = new ImportResolver(workspace, { aliases, among: [...covered, ...uncovered] });
  for (const file of covered) {
    for (const [, specifier = ''] of (textOf(path.join(workspace.root.absolute, file)) ?? '').matchAll(IMPORT)) {
      const imported = resolver.resolve(specifier, file);
      if (imported && uncovered.delete(imported)) covered.push(imported);
    }
  }
}

/** Each file, or the highest folder around it in which nothing is covered. */
function widest(uncovered: Set<string>, covered: string[]): string[] {
  const foldersOf = (file: string): string[] => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1));
  const partlyCovered = new Set(covered.flatMap(foldersOf));
  return [...new Set([...uncovered].map((file) => foldersOf(file).find((one) => !partlyCovered.has(one)) ?? file))];
}

function uncheckedTemplates(steps: Step[]): Set<string> {
  const unchecked = steps
    .filter(({ plan }) => plan.tsconfig)
    .flatMap(({ pkg }) =>
      pkg.frameworks.filter(
        ({ templateChecker: name }) => name && !steps.some((step) => step.checker === name && step.pkg === pkg),
      ),
    );
  return new Set(unchecked.map(({ name, title = name }) => `${title} templates`));
}

/** `not type-checked: server/`, for the TypeScript in these folders that none of the checked tsconfigs reaches. */
export async function typeCoverageNotes(app: App, steps: Step[], folders: WorkspacePath[]): Promise<string[]> {
  const isUnknown = steps.some(({ kind, isScript }) => kind === 'typecheck' && isScript);
  if (isUnknown || !steps.some(({ plan }) => plan.tsconfig)) return [];
  await sleep(HEAD_START_MS);
  const root = app.workspace.root.absolute;
  const projects = projectsOf(steps);
  const includers = (projects ?? []).map((project) => includer(root, project));
  const all = folders.flatMap((folder) =>
    [...sourceFiles(app.workspace, folder)].map((one) => path.posix.join(folder.relative, one)),
  );
  const isComponent = (file: string): boolean => app.workspace.kinds.is(file, 'component');
  const typed = all.filter((file) => (/\.[cm]?tsx?$/.test(file) || isComponent(file)) && !/(?:^|\/)\./.test(file));
  const isUnreadable = (file: string): boolean =>
    isComponent(file) && !steps.some(({ plan }) => plan.components === path.extname(file));
  const readable = typed.filter((file) => !isUnreadable(file));
  const covered = new Set(readable.filter((file) => includers.some((includes) => includes(file))));
  const uncovered = new Set(readable.filter((file) => projects && !file.endsWith('.d.ts') && !covered.has(file)));
  const reached = [...covered];
  const followsImports = covered.size <= MOST_FILES_READ;
  if (projects && uncovered.size > 0 && followsImports) removeImported(app.workspace, projects, reached, uncovered);
  const heading = followsImports ? 'not type-checked' : 'not type-checked, unless imported';
  const components = new Set(typed.filter(isUnreadable).map((file) => `*${path.extname(file)}`));
  const gaps = [...components, ...uncheckedTemplates(steps), ...widest(uncovered, reached)];
  return gaps.length > 0 ? [`${heading}: ${listed(gaps, 6)}`] : [];
}
