import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { placeText } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import type { FileKinds } from '../../core/file-kinds.ts';
import { isTestSuite, roleOf } from '../../core/file-roles.ts';
import { counted, listed } from '../../core/text.ts';
import { Project } from '../../project/project.ts';
import type { RankedFile, Ranking } from '../relevance/rank.ts';
import { linesOf } from './excerpts.ts';
import { shownText } from './file-views.ts';
import { plannedChecks, USUAL_CHECKS, type PlannedCheck } from './planned-checks.ts';
import { reachOf, type Reach } from './reach.ts';
import { leaders, rankInPackage } from './relevant-files.ts';
import { risksOf } from './risks.ts';

export interface PlannedFile extends Reach {
  path: string;
  line?: number;
  excerpt?: string;
  reasons: string[];
}

export interface ChangePlan {
  files: PlannedFile[];
  steps: string[];
  risks: string[];
  checks: PlannedCheck[];
  searched: number;
  unread: number;
}

const MOST_FILES = 4;
/** The files that the steps and risks are about. */
const MOST_WEIGHED = 2;

function planFile(
  app: App,
  { path: file, lines: [line], reasons }: RankedFile,
  { corpus, graph }: Ranking,
): PlannedFile {
  const excerpt = line ? linesOf(shownText(app, file))[line - 1]?.trim() : undefined;
  return { path: file, line, excerpt, reasons, ...reachOf(file, corpus.texts.keys(), graph) };
}

/** The existing test that is closest to the task, or else to the file, as a pattern for a new one. */
function nearestTest(kinds: FileKinds, file: string, { files: ranked, corpus }: Ranking): string | undefined {
  const family = (name: string): string => (kinds.isModule(name) ? '.js' : path.extname(name));
  const steps = (other: string): number => path.posix.relative(`/${file}`, `/${other}`).split('/').length;
  const fits = (other: string): boolean => isTestSuite(other) && family(other) === family(file);
  return (
    ranked.map((other) => other.path).find(fits) ?? corpus.files.filter(fits).toSorted((a, b) => steps(a) - steps(b))[0]
  );
}

function testStep(kinds: FileKinds, main: PlannedFile, ranking: Ranking, checks: PlannedCheck[]): string[] {
  if (roleOf(main.path) !== 'code' || !checks.some(({ kind }) => kind === 'test')) return [];
  const [own] = main.tests;
  if (own) return [`Cover the change in ${own}: run_tests {files: ${JSON.stringify([own])}}`];
  const pattern = nearestTest(kinds, main.path, ranking);
  return [`Add a test of ${main.path}${pattern ? `; the nearest to follow is ${pattern}` : ''}`];
}

function translationStep({ path: file }: PlannedFile, { corpus }: Ranking): string[] {
  if (!/(?<![\w.])(?:\$?t|__|trans|formatMessage|useTranslations?|useMessages)\(/.test(corpus.texts.get(file) ?? ''))
    return [];
  const size = (other: string): number => corpus.texts.get(other)?.length ?? 0;
  const [english] = corpus.files
    .filter((other) => roleOf(other) === 'translation' && /\/en(?:[-_]US)?[./]/.test(other))
    .toSorted((a, b) => size(b) - size(a));
  if (!english) return [];
  return [
    `Its text is translated: new text goes in ${/\/en(?:[-_]US)?\//.test(english) ? `${path.dirname(english)}/` : english}`,
  ];
}

/** A plan made only of what the project shows. The judgement of what to change stays with the caller. */
export async function planChange(app: App, task: string, name: string | undefined, call: Call): Promise<ChangePlan> {
  if (task.trim() === '') throw new ToolError('Say what is to change in taskDescription.');
  const ranking = await rankInPackage(app, task, name, call);
  const { corpus } = ranking;
  const files = leaders(ranking.files, 0.6, MOST_FILES).map((file) => planFile(app, file, ranking));
  const owners = [...new Set(files.map((file) => app.use(Project).owning(file.path).dir.relative))];
  // Dependants in other packages need those packages' checks too.
  const [owner] = owners;
  const staysInside =
    owners.length === 1 && files.every(({ dependants }) => dependants.every((user) => user.startsWith(`${owner}/`)));
  const scope = name ?? (staysInside && owner !== '.' ? owner : undefined);
  const checks = await plannedChecks(app, { kinds: USUAL_CHECKS, package: scope });

  const [main] = files;
  const places = files.slice(0, MOST_WEIGHED).map(({ path: file, line }) => placeText({ file, line }));
  const tools = listed([...new Set(checks.map(({ tool }) => tool))]);
  const steps = [
    main && `Read: read_relevant_files {files: ${JSON.stringify(places)}}`,
    main && `Edit, most likely ${main.path}`,
    main?.dependants[0] &&
      `If what it exports changes, update the ${counted(main.dependants.length, 'file that uses', 'files that use')} it`,
    main ? [...translationStep(main, ranking), ...testStep(app.workspace.kinds, main, ranking, checks)] : [],
    tools && `run_project_checks${scope ? ` {package: ${JSON.stringify(scope)}}` : ''} runs ${tools}`,
    main &&
      (/\.[jt]sx$/.test(main.path) || app.workspace.kinds.is(main.path, 'component', 'template', 'style')) &&
      'No check sees the page: start_dev_server, then browser_navigate',
  ];
  const missing = USUAL_CHECKS.filter((kind) => !checks.some((check) => check.kind === kind));
  const risks = [
    ...files
      .slice(0, MOST_WEIGHED)
      .flatMap((file) => risksOf(app, { ...file, text: corpus.texts.get(file.path) ?? '' })),
    ...(missing.length > 0 ? [`No ${missing.join(' or ')} check is set up`] : []),
    ...new Set(checks.flatMap(({ problem }) => problem ?? [])),
  ];
  const sentences = steps.flat().flatMap((step) => step || []);
  return { files, steps: sentences, risks, checks, searched: corpus.texts.size, unread: corpus.unread };
}
