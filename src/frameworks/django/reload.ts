import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import { isListening, portOf } from '../../core/local-http.ts';
import type { BuildCheck } from '../../project/abilities/build-check.ts';
import type { LiveServer } from '../../project/abilities/dev-server.ts';
import { Revisions, type Edits } from '../../source/revisions/revisions.ts';

/** Django looks at its files once a second, and never restarts for one that it has not imported. */
const RESTART_MS = { begin: 3000, finish: 25_000 };
const POLL_MS = 50;
const NEVER_IMPORTED = /(?:^|\/)(?:tests?\/|tests\.py$|test_[^/]*$|conftest\.py$)/;
const RESTARTING = /changed, reloading\.$|^Watching for file changes|^Performing system checks/m;
const STARTED = /^Quit the server with/m;
const CRASHED = /^Exception in thread django-main-thread:\n[^]*?^[\w.]+: /m;

/** Holds a browser action back until Django runs the edited code. Whether that compiles, its log tells. */
export class DjangoReload implements BuildCheck {
  private readonly edits: () => Promise<Edits>;

  constructor(
    private readonly server: LiveServer,
    app: App,
  ) {
    this.edits = app
      .use(Revisions)
      .follow(server.pkg.dir, (file) => file.endsWith('.py') && !NEVER_IMPORTED.test(file));
  }

  async check(): Promise<undefined> {
    const { at: editedAt } = await this.edits();
    if (editedAt === 0) return;
    const { job, url } = this.server;
    let hasBegun = false;
    while (!job.ending && Date.now() < editedAt + (hasBegun ? RESTART_MS.finish : RESTART_MS.begin)) {
      const since = job.output.lines({ when: ({ time }) => time >= editedAt }).join('\n');
      const latest = since.split(/changed, reloading\.$/m).at(-1) ?? '';
      const isUp = await isListening(portOf(url));
      if (CRASHED.test(latest) || (isUp && STARTED.test(latest))) return;
      hasBegun ||= RESTARTING.test(since);
      await sleep(POLL_MS);
    }
  }
}
