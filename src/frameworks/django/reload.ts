import { utimesSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import { quietly } from '../../core/errors.ts';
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
    const { at, files } = await this.edits();
    const { pkg, url } = this.server;
    if (at === 0 || (await this.restartsAfter(at)) || (await isListening(portOf(url)))) return;
    // After a crash, Django takes its first look at the files a moment later. It would stay down for an edit before that.
    const now = new Date();
    for (const file of files) quietly(() => utimesSync(path.join(pkg.dir.absolute, file), now, now));
    await this.edits();
    await this.restartsAfter(now.getTime());
  }

  /** Waits for the restart's end. False if none has begun. */
  private async restartsAfter(editedAt: number): Promise<boolean> {
    const { job, url } = this.server;
    let hasBegun = false;
    do {
      const since = job.output.lines({ when: ({ time }) => time >= editedAt }).join('\n');
      const latest = since.split(/changed, reloading\.$/m).at(-1) ?? '';
      const isUp = await isListening(portOf(url));
      if (CRASHED.test(latest) || (isUp && STARTED.test(latest))) return true;
      hasBegun ||= RESTARTING.test(since);
      await sleep(POLL_MS);
    } while (!job.ending && Date.now() < editedAt + (hasBegun ? RESTART_MS.finish : RESTART_MS.begin));
    return hasBegun || job.ending !== undefined;
  }
}
