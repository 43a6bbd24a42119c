import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import { readErrors } from '../../errors/logs/read-errors.ts';
import type { BuildCheck, BuildState } from '../../project/abilities/build-check.ts';
import type { LiveServer } from '../../project/abilities/dev-server.ts';
import { Revisions, type Edits } from '../../source/revisions/revisions.ts';
import { webpack } from '../webpack/index.ts';

const SUMMARY = /^webpack (?:[\d.]+ )?compiled /;
const COMPILE_LIMIT_MS = 25_000;
const POLL_MS = 50;
const ERRORS_READ = 20;

/** Create React App compiles the whole app after each edit, so the log of its latest round is the state of the build. */
export class CraBuildCheck implements BuildCheck {
  private readonly edits: () => Promise<Edits>;

  constructor(
    private readonly server: LiveServer,
    app: App,
  ) {
    this.edits = app.use(Revisions).followBundled(server.pkg.dir);
  }

  async check(): Promise<BuildState | undefined> {
    const { at: editedAt } = await this.edits();
    const round = await this.finishedRound();
    if (!round) return undefined;
    const errors = readErrors(round, [webpack]).filter(({ source }) => source === 'build');
    return {
      errors: await Promise.all(errors.slice(0, ERRORS_READ).map((error) => this.server.diagnose(error))),
      editedAt,
    };
  }

  /** The log of the latest round, once that has ended. The user's own server has no log. */
  private async finishedRound(): Promise<string[] | undefined> {
    const { job } = this.server;
    for (const deadline = Date.now() + COMPILE_LIMIT_MS; ; await sleep(POLL_MS)) {
      const lines = job.output.lines({ stream: 'stdout' });
      const start = lines.lastIndexOf('Compiling...') + 1;
      const summary = lines.findLastIndex((line) => SUMMARY.test(line));
      if (summary >= start) return lines.slice(start);
      if (summary < 0 || job.ending || Date.now() >= deadline) return undefined;
    }
  }
}
