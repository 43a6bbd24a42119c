import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { Project } from '../../project/project.ts';
import type { RankedFile, Ranking } from '../relevance/rank.ts';
import { viewFiles, type FileView, type WantedFile } from './file-views.ts';

export interface RelevanceRequest {
  task?: string;
  /** Shown first. `src/a.ts:40` centres on that line. */
  files?: string[];
  package?: string;
  allowSensitive?: boolean;
  /** Characters for the whole text. */
  budget: number;
}

export interface RelevantFiles {
  /** Best first. Those that are only named have no excerpts. */
  files: FileView[];
  searched: number;
  /** Files left out of the search, because the workspace is too big to read whole. */
  unread: number;
}

const MOST_SHOWN = 4;
const MOST_NAMED = 8;
/** Room for the first and last lines of the reply, and for masks that are longer than what they hide. */
const FRAME = 480;

export async function rankInPackage(app: App, task: string, name: string | undefined, call: Call): Promise<Ranking> {
  const within = name === undefined ? undefined : (await app.use(Project).named(name)).dir.relative;
  const { rankFiles } = await import('../relevance/rank.ts');
  return rankFiles(app.workspace, task, { signal: call.signal, within });
}

/** The best few, without those that score under this share of the best. */
export function leaders(ranked: RankedFile[], share: number, most: number): RankedFile[] {
  return ranked.filter(({ score }) => score >= share * (ranked[0]?.score ?? 0)).slice(0, most);
}

function askedFor(app: App, spelled: string, { files }: Ranking): WantedFile {
  const exact = app.workspace.openable(spelled);
  const [, name, line] = (!statOf(exact.absolute) && /^(.+?):(\d+)(?:[:-]\d+)?$/.exec(spelled)) || [];
  const path = name ? app.workspace.openable(name).relative : exact.relative;
  return { path, lines: line ? [Number(line)] : files.find((file) => file.path === path)?.lines };
}

function neighboursOf({ path }: WantedFile, { graph }: Ranking): WantedFile[] {
  const half = MOST_NAMED / 2;
  return [
    ...graph
      .importsOf(path)
      .slice(0, half)
      .map((other) => ({ path: other, reasons: [`imported by ${path}`] })),
    ...graph
      .dependantsOf(path)
      .slice(0, half)
      .map((other) => ({ path: other, reasons: [`uses ${path}`] })),
  ];
}

function without(taken: WantedFile[], files: WantedFile[]): WantedFile[] {
  const seen = new Set(taken.map(({ path }) => path));
  return files.filter(({ path }) => !seen.has(path) && seen.add(path));
}

/** The files that were asked for and those that bear on the task, with as much of their text as the budget allows. */
export async function relevantFiles(app: App, request: RelevanceRequest, call: Call): Promise<RelevantFiles> {
  const { task = '', files = [], budget, allowSensitive } = request;
  if (task.trim() === '' && files.length === 0) {
    throw new ToolError('Say what to look for in taskDescription, or name files.');
  }
  const ranking = await rankInPackage(app, task, request.package, call);
  const asked = without(
    [],
    files.map((file) => askedFor(app, file, ranking)),
  );
  const best = without(asked, leaders(ranking.files, 0.55, MOST_SHOWN));
  const shown = [...asked, ...best.slice(0, Math.max(0, MOST_SHOWN - asked.length))];
  const related = task
    ? leaders(ranking.files, 0.15, MOST_NAMED)
    : asked.flatMap((file) => neighboursOf(file, ranking));
  const named = without(shown, related)
    .slice(0, MOST_NAMED)
    .map(({ path, reasons = [] }): FileView => ({ path, reasons, excerpts: [] }));
  const namesLength = named.reduce((sum, { path, reasons }) => sum + path.length + reasons.join('; ').length + 8, 0);
  return {
    files: [...viewFiles(app, shown, budget - FRAME - namesLength, allowSensitive), ...named],
    searched: ranking.corpus.texts.size,
    unread: ranking.corpus.unread,
  };
}
