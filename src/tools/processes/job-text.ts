import type { Job } from '../../core/runner/job.ts';
import { clip, counted, duration, lines, times } from '../../core/text.ts';

export interface JobFacts {
  processId: string;
  command: string;
  cwd?: string;
  container?: string;
  status: 'running' | 'exited';
  exitCode: number | null;
  /** `running`, `exited 1`, `timed out after 10 min`. */
  state: string;
  durationMs: number;
}

export interface JobResult extends JobFacts {
  ok: boolean;
  output: string;
  /** Lines before `output` that the process log still holds. */
  earlierLines: number;
  /** What was changed to make the run safe. */
  notes?: string[];
}

const LONGEST_LINE = 1000;
/** After a missing extension, Composer lists every ini file of PHP's, which would push the cause out of the reply. */
const INI_FILE = /^ +- \S.*\.ini$|^To enable extensions, verify that /;
/** What a reply keeps free, of its cap, for the lines above a log. */
export const HEADER_ROOM = 500;

export function jobFacts(job: Job): JobFacts {
  const { id: processId, label: command, cwd, container, status, state } = job;
  const durationMs = (job.endedAt ?? Date.now()) - job.startedAt;
  return { processId, command, cwd, container, status, exitCode: job.ending?.exitCode ?? null, state, durationMs };
}

/** `p3 npm run build (in apps/web): exited 1 after 4 s` */
export function jobLine({ processId, command, cwd, container, status, state, durationMs }: JobFacts): string {
  const where = container ? ` (in the container ${container})` : cwd && cwd !== '.' ? ` (in ${cwd})` : '';
  const time = /\d (?:m?s|min|h)$/.test(state)
    ? ''
    : ` ${status === 'running' ? 'for' : 'after'} ${duration(durationMs)}`;
  return `${processId} ${command}${where}: ${state}${time}`;
}

/** The last lines that fit, with repeats counted. `shown` is how many of the given lines they stand for. */
export function lastLines(all: string[], most: number, room: number): { text: string; shown: number } {
  const kept: string[] = [];
  let index = all.length;
  for (let used = 0; index > 0 && kept.length < most;) {
    const line = all[index - 1] ?? '';
    let repeats = 1;
    while (all[index - 1 - repeats] === line) repeats++;
    const text = clip(line, LONGEST_LINE) + times(repeats);
    if (kept.length > 0 && (used += text.length + 1) > room) break;
    kept.push(text);
    index -= repeats;
  }
  return { text: kept.toReversed().join('\n'), shown: all.length - index };
}

export function jobResult(job: Job, most = 40): JobResult {
  // Blank lines, and the two in which npm repeats the script, say nothing.
  const said = job.output.lines().filter((line, index) => line.trim() && !(index < 4 && line.startsWith('> ')));
  const all = said.some((line) => line.startsWith('To enable extensions'))
    ? said.filter((line) => !INI_FILE.test(line))
    : said;
  const { text, shown } = lastLines(all, most, 6000);
  const ok = !job.ending || (job.ending.exitCode === 0 && !job.ending.reason);
  const notes = job.notes.length > 0 ? job.notes : undefined;
  return { ...jobFacts(job), ok, output: text, earlierLines: all.length - shown, notes };
}

export function jobResultText(result: JobResult): string {
  const { ok, earlierLines, processId, output, notes } = result;
  return lines(
    `${ok ? '' : 'FAIL '}${jobLine(result)}`,
    earlierLines > 0 &&
      `[${counted(earlierLines, 'earlier line')}: get_process_logs {processId: "${processId}", tail or grep}]`,
    output,
    notes,
  );
}
