import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json.ts';
import { freePort } from '../../core/local-http.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Finished } from '../../core/runner/runner.ts';
import { clip, lines } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { Frameworks } from '../../project/framework.ts';
import { Project } from '../../project/project.ts';
import type { Findings } from './findings.ts';

export const CATEGORIES = ['performance', 'accessibility', 'best-practices', 'seo'] as const;

export interface AuditRequest {
  url: string;
  categories: readonly string[];
  device: 'mobile' | 'desktop';
}

export interface Audit extends Findings {
  device: string;
  reports: { html: string; json: string };
}

/** The last release that runs on Node 20. */
const PINNED = 'lighthouse@12.8.2';
const RUNS_KEPT = 20;

function failureOf({ job }: Finished): ToolError {
  const said = job.output.lines({}).filter((line) => line.trim() && !/^\s+at /.test(line));
  const tail = said.slice(-5).map((line) => clip(line, 300));
  return new ToolError(
    lines(
      `Lighthouse gave no report (${job.state}). If it could not be fetched, install it: npm install -D lighthouse`,
      tail,
    ),
  );
}

/** Runs Lighthouse, one audit at a time: two at once would each measure the other. */
export class Lighthouse {
  private readonly queue = new Queue();

  constructor(private readonly app: App) {}

  audit(request: AuditRequest, call: Call): Promise<Audit> {
    return this.queue.run(async () => {
      call.signal.throwIfAborted();
      const { store } = this.app;
      const name = `lighthouse/${new Date().toISOString().replace(/\D/g, '')}`;
      const finished = await this.run(request, await store.folder(name), call);
      await store.prune('lighthouse', RUNS_KEPT);
      const [json, html] = [
        await this.masked(`${name}/audit.report.json`),
        await this.masked(`${name}/audit.report.html`),
      ];
      const { findingsOf, lighthouseReport } = await import('./findings.ts');
      const { data: report } = lighthouseReport.safeParse(tryParseJson(json.text));
      if (!report) throw failureOf(finished);
      // On a busy machine one gatherer may time out while the rest still give scores.
      if (report.runtimeError && Object.values(report.categories).every(({ score }) => score === null)) {
        const { code, message } = report.runtimeError;
        throw new ToolError(
          `Lighthouse could not audit ${request.url} (${code}), so there are no scores. ${clip(message, 400)}`,
        );
      }
      return {
        ...findingsOf(report, this.app.use(Frameworks).inPage.devClients),
        device: request.device,
        reports: { html: html.path, json: json.path },
      };
    });
  }

  /** In a browser that we launch, which unlike Lighthouse's own cannot outlive us. */
  private async run({ url, categories, device }: AuditRequest, folder: WorkspacePath, call: Call): Promise<Finished> {
    const { launch } = await import('../playwright/launch.ts');
    const port = await freePort();
    const browser = await launch({ browserPath: this.app.settings.browserPath, headed: false }, port);
    try {
      const command = await this.command([
        url,
        `--port=${port}`,
        `--only-categories=${categories.join(',')}`,
        ...(device === 'desktop' ? ['--preset=desktop'] : []),
        // It leaves the page and goes back, which loads a second time any page that the browser has not kept.
        '--skip-audits=bf-cache',
        '--output=json',
        '--output=html',
        `--output-path=${folder.absolute}/audit`,
        '--no-enable-error-reporting',
        '--quiet',
      ]);
      return await this.app.runner.run(command, call);
    } finally {
      await browser.close();
    }
  }

  private async command(args: string[]): Promise<Command> {
    const { runner, workspace } = this.app;
    const folders = [workspace.root, ...(await this.app.use(Project).packages()).map(({ dir }) => dir)];
    const own = folders.map((folder) => runner.which('lighthouse', folder));
    const program = own.find(Boolean) ?? runner.which('lighthouse');
    const cwd = workspace.root;
    return program ? { program, args, cwd } : { program: 'npx', args: ['--yes', PINNED, ...args], cwd };
  }

  /** Takes the secrets out of a report that Lighthouse has written. */
  private async masked(name: string): Promise<{ path: string; text: string }> {
    const { store, redactor } = this.app;
    const text = redactor.masker('source').text((await store.read(name))?.toString() ?? '');
    if (text) await store.write(name, text);
    return { path: store.path(name).relative, text };
  }
}
