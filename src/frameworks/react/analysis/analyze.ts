import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import type { Diagnostic } from '../../../core/diagnostic.ts';
import { ToolError } from '../../../core/errors.ts';
import { SCRIPT_FILE } from '../../../core/file-kinds.ts';
import { statOf } from '../../../core/files.ts';
import { clip } from '../../../core/text.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { appScripts } from '../../../project/app-scripts.ts';
import { Folder } from '../../../project/folder.ts';
import { Project } from '../../../project/project.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { Sources } from '../../../source/syntax/sources.ts';
import { boundaryFindings } from './boundary.ts';
import type { Finding } from './finding.ts';
import { hookFindings } from './hooks.ts';
import { keyFindings } from './keys.ts';
import { propFindings } from './props.ts';
import { Sides } from './sides.ts';

export interface Analysis {
  diagnostics: Diagnostic[];
  files: number;
  /** Whether the server and client rules applied to any file. They are those of Next's App Router. */
  checkedSides: boolean;
}

const MAX_FILES = 5000;
/** The lint rules with which a team has already accepted a finding. */
const LINT_RULES: Record<string, RegExp> = {
  'conditional-hook': /rules-of-hooks|useHookAtTopLevel/,
  'misplaced-hook': /rules-of-hooks|useHookAtTopLevel/,
  'missing-key': /jsx-key|useJsxKeyInIterable/,
  'unused-prop': /no-unused-(?:vars|prop-types)|noUnused/,
};

function isAccepted({ code, node }: Finding, source: SourceFile): boolean {
  return source.comments.some(({ value, start }) => {
    const directive = /^\s*(?:(?:es|ox)lint-disable(-next-line|-line)?|(biome-ignore))\s/.exec(value);
    if (!directive || !LINT_RULES[code]?.test(value)) return false;
    const distance = source.placeAt(node.start).line - source.placeAt(start).line;
    const reach = directive[1] ?? directive[2];
    return reach === undefined ? distance >= 0 : distance === (reach === '-line' ? 0 : 1);
  });
}

function filesAt(app: App, input: string): WorkspacePath[] {
  const target = app.workspace.readable(input);
  const stats = statOf(target.absolute);
  if (!stats) throw new ToolError(`${target.relative} does not exist. search_code finds a component by its name.`);
  if (!stats.isDirectory()) {
    if (SCRIPT_FILE.test(target.relative)) return [target];
    throw new ToolError(`${target.relative} is no JavaScript or TypeScript source. Give a React file or a folder.`);
  }
  const files = appScripts(new Folder(app.workspace, target)).map(({ name }) => app.workspace.resolve(name, target));
  if (files.length === 0)
    throw new ToolError(
      `${target.relative} has no JavaScript or TypeScript of its own. Give a React file, or a package's folder.`,
    );
  if (files.length > MAX_FILES)
    throw new ToolError(`${target.relative} has over ${MAX_FILES} files. Give a smaller folder.`);
  return files.filter((file) => !app.workspace.isSensitive(file));
}

function diagnosticsOf(source: SourceFile, sides: Sides | undefined, sources: Sources): Diagnostic[] {
  const at = (offset: number): Partial<Diagnostic> & { source: string } => {
    const place = source.placeAt(offset);
    return { source: 'react', ...place, excerpt: clip(place.excerpt.trim(), 200) };
  };
  if (source.error) {
    return [
      {
        ...at(source.error.offset),
        severity: 'error',
        code: 'syntax',
        message: `${source.error.message}; the file was not analysed`,
      },
    ];
  }
  const findings = [
    ...(sides ? boundaryFindings(source, sides, sources) : []),
    ...hookFindings(source),
    ...keyFindings(source),
    ...propFindings(source),
  ];
  return findings
    .filter((finding) => !isAccepted(finding, source))
    .toSorted((a, b) => a.node.start - b.node.start)
    .map(({ node, ...finding }) => ({ ...at(node.start), ...finding }));
}

/** Checks a React file, or all the source in a folder. */
export async function analyzeReact(app: App, input: string, call: Call): Promise<Analysis> {
  const files = filesAt(app, input);
  const sources = await Sources.open(app.workspace);
  const sidesByPackage = new Map<string, Sides | undefined>();
  const sidesOf = (file: WorkspacePath): Sides | undefined => {
    const pkg = app.use(Project).owning(path.dirname(file.absolute));
    if (!sidesByPackage.has(pkg.dir.relative)) {
      sidesByPackage.set(
        pkg.dir.relative,
        pkg.uses('next') && pkg.first('app', 'src/app') ? new Sides(pkg, sources) : undefined,
      );
    }
    return sidesByPackage.get(pkg.dir.relative);
  };
  const diagnostics: Diagnostic[][] = [];
  for (const file of files) {
    // Lets other calls, and a cancellation, through.
    await setImmediate(undefined, { signal: call.signal });
    const source = sources.read(file);
    if (source) diagnostics.push(diagnosticsOf(source, sidesOf(file), sources));
    else if (files.length === 1) throw new ToolError(`${file.relative} is too large to analyse, or cannot be read.`);
  }
  return {
    diagnostics: diagnostics.flat(),
    files: diagnostics.length,
    checkedSides: [...sidesByPackage.values()].some(Boolean),
  };
}
