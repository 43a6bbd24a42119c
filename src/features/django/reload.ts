import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { statOf } from '../../core/files.ts';
import { isListening, portOf } from '../../core/local-http.ts';
import { beforeNextEdit, filesEditedSince } from '../../core/source-files.ts';
import type { LiveServer } from '../stacks/stack.ts';
import type { BuildCheck } from '../timeline/build-check.ts';

/** Django looks at its files once a second, and never restarts for one that it has not imported. */
const RESTART_MS = { begin: 3000, finish: 25_000 };
const POLL_MS = 50;
const NEVER_IMPORTED = /(?:^|\/)(?:tests?\/|tests\.py$|test_[^/]*$|conftest\.py$)/;
const RESTARTING = /changed, reloading\.$|^Watching for file changes|^Performing system checks/m;
const STARTED = /^Quit the server with/m;
const CRASHED = /^Exception in thread django-main-thread:\n[^]*?^[\w.]+: /m;

/** Holds a browser action back until Django runs the edited code. Whether that compiles, its log tells. */
export class DjangoReload implements BuildCheck {
  private lastLook = Date.now();

  constructor(private readonly server: LiveServer) {}

  async check(): Promise<undefined> {
    const editedAt = this.latestEdit();
    if (editedAt === undefined) return;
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

  private latestEdit(): number | undefined {
    const { dir } = this.server.pkg;
    const since = this.lastLook;
    this.lastLook = beforeNextEdit();
    const edited = filesEditedSince(this.server.pkg.workspace, dir, since).filter(
      (file) => file.endsWith('.py') && !NEVER_IMPORTED.test(file),
    );
    const times = edited.map((file) => statOf(path.join(dir.absolute, file))?.ctimeMs ?? 0);
    return times.toSorted((a, b) => b - a)[0];
  }
}
