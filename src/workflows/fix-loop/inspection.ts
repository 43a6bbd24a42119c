import path from 'node:path';
import type { App } from '../../core/app.ts';
import { isTestSuite, isWorthReading, roleOf } from '../../core/file-roles.ts';
import { sourceFiles } from '../../core/source-files.ts';
import { counted, listed } from '../../core/text.ts';
import { CHECK_KINDS } from '../../project/abilities/checker.ts';
import { Project } from '../../project/project.ts';
import { describePackages, type PackageFacts } from '../describe/packages.ts';
import { plannedChecks, type PlannedCheck } from './planned-checks.ts';

export interface Inspection {
  packages: PackageFacts[];
  /** What would run for each kind of check. */
  checks: PlannedCheck[];
  tests: { count: number; examples: string[] };
  configFiles: string[];
  fileCount: number;
  /** One line a folder, with the files that lie directly in it. */
  tree: string[];
}

interface TreeFolder {
  path: string;
  depth: number;
  /** At any depth below it. */
  count: number;
  /** How many of those are the product's own code. */
  code: number;
  files: string[];
  folders: Map<string, TreeFolder>;
}

const MOST_FOLDERS = 40;
const MOST_SUBFOLDERS = 20;
/** Characters for the names on one line. */
const ROOM = { root: 400, opened: 150, deepest: 70 };
const MANIFEST =
  /^(?:go\.mod|Gemfile|requirements[\w-]*\.txt|(?:biome|pint|vercel|turbo|nx)\.jsonc?|php(?:unit|cs|stan)\.[\w.]+)$/;

function folderTree(root: string, files: string[]): TreeFolder {
  const top: TreeFolder = { path: root, depth: 0, count: files.length, code: 0, files: [], folders: new Map() };
  for (const file of files) {
    let folder = top;
    const code = Number(roleOf(file) === 'code' && isWorthReading(file));
    top.code += code;
    for (const name of file.split('/').slice(0, -1)) {
      const fresh = { path: path.posix.join(folder.path, name), depth: folder.depth + 1, count: 0, code: 0, files: [] };
      const child = folder.folders.get(name) ?? { ...fresh, folders: new Map<string, TreeFolder>() };
      folder.folders.set(name, child);
      child.count++;
      child.code += code;
      folder = child;
    }
    folder.files.push(path.posix.basename(file));
  }
  return top;
}

function namesWithin(names: string[], room: number): string {
  let left = room;
  return listed(names, Math.max(1, names.filter((name) => (left -= name.length + 2) >= 0).length));
}

/** Opens folders level by level, those with the most code first, until there are enough lines. */
function treeLines(top: TreeFolder, depth: number, told: Set<string>): string[] {
  const shown = new Set([top]);
  for (const folder of shown) {
    const children = [...folder.folders.values()].sort((a, b) => b.code - a.code);
    // Fifty folders of translations, or of tests, say nothing that their parent's line does not.
    const isWorthOpening =
      folder === top || (children.length <= MOST_SUBFOLDERS && (folder.code > 0 || top.code === 0));
    if (folder.depth >= depth || !isWorthOpening) continue;
    for (const child of children.slice(0, MOST_FOLDERS - shown.size)) shown.add(child);
  }
  const linesOf = (folder: TreeFolder, name: string): string[] => {
    const children = [...folder.folders].sort(([a], [b]) => (a < b ? -1 : 1));
    const closed = children.filter(([, child]) => !shown.has(child)).map(([childName]) => `${childName}/`);
    const files = folder.files.filter((file) => !told.has(path.posix.join(folder.path, file)));
    const room = folder === top ? ROOM.root : folder.depth < depth ? ROOM.opened : ROOM.deepest;
    const names = namesWithin([...closed, ...files.sort()], room);
    return [
      `${' '.repeat(folder.depth)}${name}/ (${folder === top ? counted(folder.count, 'file') : folder.count}) ${names}`.trimEnd(),
      ...children.flatMap(([childName, child]) => (shown.has(child) ? linesOf(child, childName) : [])),
    ];
  };
  return linesOf(top, top.path);
}

/** A first look at the workspace or one package. It reads manifests and names, and runs nothing. */
export async function inspectProject(app: App, name: string | undefined, depth: number): Promise<Inspection> {
  const project = app.use(Project);
  const named = name === undefined ? undefined : await project.named(name);
  const packages = await describePackages(named ? [named] : await project.packages());
  const dir = named?.dir ?? app.workspace.root;
  const inside = [...sourceFiles(app.workspace, dir)];
  const files = inside.map((file) => path.posix.join(dir.relative, file));

  const homes = new Set([
    dir.relative,
    '.github/workflows',
    ...(packages.length <= 4 ? packages.map((pkg) => pkg.path) : []),
  ]);
  const configFiles = files.filter(
    (file) =>
      homes.has(path.posix.dirname(file)) && (roleOf(file) === 'config' || MANIFEST.test(path.posix.basename(file))),
  );
  const tests = files.filter(isTestSuite);
  const oneForEachFolder = new Map(tests.map((file) => [file.split('/')[0], file]));
  return {
    packages,
    checks: await plannedChecks(app, { kinds: CHECK_KINDS, package: name }),
    tests: { count: tests.length, examples: [...oneForEachFolder.values()].slice(0, 3) },
    configFiles,
    fileCount: files.length,
    tree: treeLines(folderTree(dir.relative, inside), depth, new Set(configFiles)),
  };
}
