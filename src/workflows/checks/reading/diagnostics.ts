import path from 'node:path';
import type { App } from '../../../core/app.ts';
import { placeText, type Place } from '../../../core/diagnostic.ts';
import { textOf } from '../../../core/files.ts';
import { clip } from '../../../core/text.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { SourceLocator } from '../../../errors/source-maps/source-locator.ts';
import type { Finding } from '../../../project/abilities/checker.ts';
import type { CheckDiagnostic } from '../check-run.ts';

export type Diagnose = (finding: Finding, origin: Pick<CheckDiagnostic, 'source' | 'kind'>) => CheckDiagnostic;

const MAX_CALLERS = 3;
const MAX_FRAMES = 100;
const UNRESOLVED = /(?:Could not resolve|resolve import) ["']([^"']+)["']/;

/** Turns the findings of a tool that ran in `cwd`, or in one of `others`, into diagnostics in the user's source. */
export function diagnoser(app: App, cwd: WorkspacePath, others?: WorkspacePath[]): Diagnose {
  const locator = app.use(SourceLocator);
  const locate = locator.forOutput(cwd, others);

  /** A bundler places an import that it cannot resolve in the compiled text, or nowhere in the file. */
  const atImport = (place: Place, message: string): Place | undefined => {
    const specifier = UNRESOLVED.exec(message)?.[1];
    if (specifier === undefined) return place;
    const location = path.join(app.workspace.root.absolute, place.file);
    const lines = textOf(location)?.split('\n') ?? [];
    const namesIt = (text = ''): boolean => text.includes(`'${specifier}'`) || text.includes(`"${specifier}"`);
    const index = namesIt(lines[(place.line ?? 0) - 1]) ? -1 : lines.findIndex(namesIt);
    return index < 0 ? place : locate({ location, line: index + 1 });
  };

  return (finding, origin) => {
    const { frames = [], file, line, column, function: _name, severity = 'error', message, ...facts } = finding;
    const traced = locator.inSource(frames.slice(0, MAX_FRAMES)).flatMap((frame) => locate(frame) ?? []);
    const stated = file === undefined ? undefined : locate({ location: file, line, column });
    const [nearest = stated && atImport(stated, message), ...above] = traced;
    const callers = above
      .filter((one, index) => one.file !== traced[index]?.file || one.line !== traced[index]?.line)
      .map(({ excerpt: _excerpt, ...caller }) => caller);
    return {
      ...origin,
      ...nearest,
      severity,
      message: clip(message.trim(), 1000),
      ...facts,
      ...(callers.length > 0 && { callers: callers.slice(0, MAX_CALLERS) }),
      ...(!nearest && file && { unmapped: clip(placeText({ file, line, column }), 200) }),
    };
  };
}
