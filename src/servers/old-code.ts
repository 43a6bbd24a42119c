import type { App } from '../core/app.ts';
import type { Diagnostic } from '../core/diagnostic.ts';
import { statOf } from '../core/files.ts';
import type { Job } from '../core/runner/job.ts';
import { filesOf } from '../errors/timeline/facts.ts';
import { Timeline, type Observer } from '../errors/timeline/timeline.ts';
import type { Problem } from '../errors/timeline/verdict.ts';
import type { ServicePlan } from '../project/abilities/dev-server.ts';

interface Server extends Required<Pick<Observer, 'frozen'>> {
  plan: ServicePlan;
  job: Job;
  attached: boolean;
}

/** What to tell if a file was edited after a server that does not reload had read it. */
export function oldCodeOf({ workspace }: App, server: Server, file: string): string | undefined {
  const [name, startedAt] = server.frozen() ?? [];
  if (startedAt === undefined || workspace.kinds.is(file, 'template')) return undefined;
  if ((statOf(workspace.find(file)?.absolute ?? '')?.mtimeMs ?? 0) <= startedAt) return undefined;
  const next = server.attached
    ? 'ask the user to restart it'
    : `proc {action: "restart", processId: "${server.job.id}"}`;
  return `${name} runs the old code from before your edit: ${next}`;
}

/** A server that rebuilds by itself takes a moment to, and work that has begun goes on in the old module. */
function markUnbuilt({ plan }: Server, error: Diagnostic): void {
  const file = [error, ...(error.callers ?? [])].find(({ ran }) => ran === 'earlier')?.file;
  if (file) error.note = `${plan.name} ran the old code of ${file}, from before your edit: try again, or restart it`;
}

/** The line of an edited file is not the one that ran, so it is quoted only as it was seen before the edit. */
export function markOldCode(app: App, server: Server, error: Diagnostic): void {
  const note = filesOf(error)
    .map((file) => oldCodeOf(app, server, file))
    .find(Boolean);
  if (!note) return markUnbuilt(server, error);
  error.note = note;
  if (!error.file || !oldCodeOf(app, server, error.file)) return;
  const [, startedAt = Infinity] = server.frozen() ?? [];
  const isSame = ({ diagnostic: { file, line }, last }: Problem): boolean =>
    file === error.file && line === error.line && last.time > startedAt;
  error.excerpt = app.use(Timeline).problems().find(isSame)?.diagnostic.excerpt;
}
