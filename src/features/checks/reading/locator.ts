import path from 'node:path';
import { placeText, type Place } from '../../../core/diagnostic.ts';
import { statOf, textOf } from '../../../core/files.ts';
import { clip } from '../../../core/text.ts';
import type { Workspace, WorkspacePath } from '../../../core/workspace.ts';
import { maskFileText } from '../../files/masking.ts';
import type { CheckDiagnostic } from '../check-run.ts';
import type { Finding } from '../checker.ts';

type Origin = Pick<CheckDiagnostic, 'source' | 'kind'>;

const MAX_CALLERS = 3;
const MAX_FRAMES = 100;
const UNRESOLVED = /(?:Could not resolve|resolve import) ["']([^"']+)["']/;

function pathOf(reported: string): string {
  if (!reported.startsWith('file://')) return reported;
  const encoded = reported.replace(/^file:\/\/(?:\/(?=[A-Z]:))?|\?.*$/gi, '');
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

/** Turns the paths that a tool reports into places in the user's source. */
export class Locator {
  private readonly files = new Map<string, WorkspacePath | undefined>();
  private readonly contents = new Map<string, string[]>();

  /** A relative path starts at `cwd`, or else at the only one of `others` that has such a file. */
  constructor(
    private readonly workspace: Workspace,
    private readonly cwd: WorkspacePath,
    private readonly others: WorkspacePath[] = [],
  ) {}

  diagnostic(finding: Finding, origin: Origin): CheckDiagnostic {
    const { frames = [], file, line, column, function: _name, severity = 'error', message, ...facts } = finding;
    const traced = frames.slice(0, MAX_FRAMES).flatMap((frame) => this.place(frame) ?? []);
    const stated = file === undefined ? undefined : this.place({ file, line, column });
    const [nearest = stated && this.atImport(stated, message), ...above] = traced;
    const callers = above.filter((one, index) => one.file !== traced[index]?.file || one.line !== traced[index]?.line);
    return {
      ...origin,
      ...nearest,
      severity,
      message: clip(message.trim(), 1000),
      ...facts,
      ...(nearest && { excerpt: this.excerpt(nearest) }),
      ...(callers.length > 0 && { callers: callers.slice(0, MAX_CALLERS) }),
      ...(!nearest && file && { unmapped: clip(placeText({ file, line, column }), 200) }),
    };
  }

  /** Of what only looked like a problem in plain output, that which points at a real file, once each. */
  guesses(findings: Finding[], origin: Origin): CheckDiagnostic[] {
    const placed = findings.map((finding) => this.diagnostic(finding, origin)).filter(({ file }) => file);
    return [...new Map(placed.map((one) => [`${placeText(one)} ${one.message}`, one])).values()];
  }

  private place({ file, line, column }: Place): Place | undefined {
    if (!this.files.has(file)) this.files.set(file, this.find(pathOf(file)));
    const found = this.files.get(file);
    return found && { file: found.relative, line: line || undefined, column: (line && column) || undefined };
  }

  private find(reported: string): WorkspacePath | undefined {
    const from = (base: WorkspacePath): WorkspacePath[] => {
      const file = statOf(path.resolve(base.absolute, reported))?.isFile() && this.workspace.find(reported, base);
      const isForeign =
        file &&
        file.relative
          .split('/')
          .some((name) => this.workspace.kinds.foreignFolders.has(name) || name === 'site-packages');
      return file && !isForeign ? [file] : [];
    };
    const [near] = [...from(this.cwd), ...from(this.workspace.root)];
    if (near) return near;
    const elsewhere = this.others.flatMap(from);
    return elsewhere.length === 1 ? elsewhere[0] : undefined;
  }

  /** A bundler places an import that it cannot resolve in the compiled text, or nowhere in the file. */
  private atImport(place: Place, message: string): Place {
    const specifier = UNRESOLVED.exec(message)?.[1];
    if (specifier === undefined) return place;
    const lines = this.linesOf(place.file);
    const namesIt = (text = ''): boolean => text.includes(`'${specifier}'`) || text.includes(`"${specifier}"`);
    const index = namesIt(lines[(place.line ?? 0) - 1]) ? -1 : lines.findIndex(namesIt);
    return index < 0 ? place : { file: place.file, line: index + 1 };
  }

  private excerpt({ file, line }: Place): string | undefined {
    const text = line && this.linesOf(file)[line - 1]?.trim();
    return text ? clip(text, 200) : undefined;
  }

  private linesOf(file: string): string[] {
    if (!this.contents.has(file)) {
      const found = this.workspace.resolve(file);
      this.contents.set(file, maskFileText(this.workspace, found, textOf(found.absolute) ?? '').split('\n'));
    }
    return this.contents.get(file) ?? [];
  }
}
