import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { statOf, textOf } from '../../../core/files.ts';
import type { Command } from '../../../core/runner/command.ts';
import { envFileValue } from '../../../core/secrets/env-file.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import type { ComposeWrapper } from '../../../project/abilities/commands.ts';
import { Folder } from '../../../project/folder.ts';
import { Frameworks } from '../../../project/framework.ts';
import { complaintOf, Engine } from '../engine.ts';
import type { ComposeModel } from './model.ts';

export const COMPOSE_NAMES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];
const OVERRIDE_NAMES = COMPOSE_NAMES.map((name) => name.replace('.', '.override.'));
const MAX_MODEL_BYTES = 8 * 1024 * 1024;

/** The files of one compose project, in the order that Compose merges them. */
export class ComposeFiles {
  private constructor(
    private readonly app: App,
    private readonly folder: Folder,
    readonly files: WorkspacePath[],
  ) {}

  /** What `docker compose` or a wrapper of it would use in this folder, if all of that is in the workspace. */
  static in(app: App, dir: WorkspacePath): ComposeFiles | undefined {
    const { workspace } = app;
    const folder = new Folder(workspace, dir);
    const main = folder.first(...COMPOSE_NAMES);
    const usual = main ? [main, folder.first(...OVERRIDE_NAMES)].flatMap((name) => name ?? []) : [];
    const variables = [...wrappersOf(app).map(({ filesVariable }) => filesVariable), 'COMPOSE_FILE'];
    const listed = variables.map((name) => variableIn(folder, name)).find(Boolean);
    const files = (listed?.split(path.delimiter) ?? usual).map((name) => workspace.find(name, dir));
    // Half of a project is not that project.
    return files.length > 0 && files.every((file) => file !== undefined)
      ? new ComposeFiles(app, folder, files)
      : undefined;
  }

  /** For a tool's `file`: a compose file, a folder that has one, or nothing for the root. */
  static named(app: App, name = '.'): ComposeFiles {
    const { workspace } = app;
    const given = workspace.readable(name);
    const stats = statOf(given.absolute);
    const dir = stats?.isDirectory() ? given : workspace.resolve(path.dirname(given.absolute));
    const found = stats?.isFile()
      ? new ComposeFiles(app, new Folder(workspace, dir), [given])
      : stats && ComposeFiles.in(app, dir);
    if (found) return found;
    const cause = stats ? `There is no compose file in ${given.relative}` : `There is no ${given.relative}`;
    throw new ToolError(`${cause}. Name one with file, or call generate_compose.`);
  }

  get dir(): WorkspacePath {
    return this.folder.dir;
  }

  get name(): string {
    return this.files[0]?.relative ?? '';
  }

  get text(): string {
    return this.files.map((file) => textOf(file.absolute) ?? '').join('\n');
  }

  /** The framework's wrapper that these files belong to, with its settings. */
  get wrapper(): (ComposeWrapper & ReturnType<ComposeWrapper['setup']>) | undefined {
    const { text } = this;
    const own = wrappersOf(this.app).find(({ marks }) => marks.test(text));
    return own && { ...own, ...own.setup((name) => variableIn(this.folder, name)) };
  }

  /** The wrapper's own script, where it can run. */
  get script(): string | undefined {
    const { script } = this.wrapper ?? {};
    return script && process.platform !== 'win32' && this.folder.has(script)
      ? path.join(this.dir.absolute, script)
      : undefined;
  }

  /** What starts the project, as a person would type it. */
  get upText(): string {
    return `${this.script ? this.wrapper?.name : 'docker compose'} up`;
  }

  /** `docker compose` on these files, with `override` last. `program` is the wrapper's script, which takes the same words. */
  command(app: App, args: string[], override?: WorkspacePath, program?: string): Command {
    const files = [...this.files, ...(override ? [override] : [])].flatMap((file) => ['-f', file.absolute]);
    return {
      program: program ?? app.use(Engine).program,
      args: [...(program ? [] : ['compose']), ...files, ...args],
      cwd: this.dir,
      env: {
        PWD: this.dir.absolute,
        COMPOSE_REMOVE_ORPHANS: 'false',
        BUILDKIT_PROGRESS: 'plain',
        ...this.wrapper?.env,
      },
      label: `${program ? this.wrapper?.name : 'docker compose'} ${args[0]}`,
    };
  }

  /** The project as Compose understands it. Naming services brings in those behind a profile. */
  async resolve(app: App, services: string[], call?: Call): Promise<ComposeModel> {
    const command = this.command(app, ['config', '--format', 'json', '--', ...services]);
    const finished = await app.runner.run(command, call, { unlisted: true, captureBytes: MAX_MODEL_BYTES });
    if (finished.ok) return { services: {}, ...JSON.parse(finished.stdout.toString()) } as ComposeModel;
    const cause = complaintOf(finished);
    if (/unknown (?:shorthand flag|command)|not a docker command/.test(finished.job.output.tail(200))) {
      throw new ToolError('Docker Compose is not installed. Install the compose plugin, 2.24.4 or later.');
    }
    throw new ToolError(`Compose cannot use ${this.name}: ${cause.replaceAll(`${app.workspace.root.absolute}/`, '')}`);
  }
}

const wrappersOf = (app: App): ComposeWrapper[] => app.use(Frameworks).facts(({ compose }) => compose);

function variableIn(folder: Folder, name: string): string | undefined {
  return envFileValue(folder.text('.env'), name) || undefined;
}
