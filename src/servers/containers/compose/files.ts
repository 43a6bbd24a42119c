import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { statOf, textOf } from '../../../core/files.ts';
import type { Command } from '../../../core/runner/command.ts';
import { envFileValue } from '../../../core/secrets/env-file.ts';
import type { Workspace, WorkspacePath } from '../../../core/workspace.ts';
import { Folder } from '../../../project/folder.ts';
import { complaintOf, Engine } from '../engine.ts';
import type { ComposeModel } from './model.ts';

export const COMPOSE_NAMES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];
const OVERRIDE_NAMES = COMPOSE_NAMES.map((name) => name.replace('.', '.override.'));
const MAX_MODEL_BYTES = 8 * 1024 * 1024;

/** The files of one compose project, in the order that Compose merges them. */
export class ComposeFiles {
  private constructor(
    private readonly folder: Folder,
    readonly files: WorkspacePath[],
  ) {}

  /** What `docker compose` or `sail` would use in this folder, if all of that is in the workspace. */
  static in(workspace: Workspace, dir: WorkspacePath): ComposeFiles | undefined {
    const folder = new Folder(workspace, dir);
    const main = folder.first(...COMPOSE_NAMES);
    const usual = main ? [main, folder.first(...OVERRIDE_NAMES)].flatMap((name) => name ?? []) : [];
    const listed = variableIn(folder, 'SAIL_FILES') ?? variableIn(folder, 'COMPOSE_FILE');
    const files = (listed?.split(path.delimiter) ?? usual).map((name) => workspace.find(name, dir));
    // Half of a project is not that project.
    return files.length > 0 && files.every((file) => file !== undefined) ? new ComposeFiles(folder, files) : undefined;
  }

  /** For a tool's `file`: a compose file, a folder that has one, or nothing for the root. */
  static named(workspace: Workspace, name = '.'): ComposeFiles {
    const given = workspace.readable(name);
    const stats = statOf(given.absolute);
    const dir = stats?.isDirectory() ? given : workspace.resolve(path.dirname(given.absolute));
    const found = stats?.isFile()
      ? new ComposeFiles(new Folder(workspace, dir), [given])
      : stats && ComposeFiles.in(workspace, dir);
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

  get isSail(): boolean {
    return /laravel\/sail\/runtimes|\bLARAVEL_SAIL\b|\blaravel\.test["']?:(?:\s|$)/.test(this.text);
  }

  /** Sail's own script, where it can run. */
  get sailScript(): string | undefined {
    const isUsable = this.isSail && process.platform !== 'win32' && this.folder.has('vendor/bin/sail');
    return isUsable ? path.join(this.dir.absolute, 'vendor/bin/sail') : undefined;
  }

  /** What starts the project, as a person would type it. */
  get upText(): string {
    return this.sailScript ? 'sail up' : 'docker compose up';
  }

  variable(name: string): string | undefined {
    return variableIn(this.folder, name);
  }

  /** `docker compose` on these files, with `override` last. `program` is Sail's script, which takes the same words. */
  command(app: App, args: string[], override?: WorkspacePath, program?: string): Command {
    const files = [...this.files, ...(override ? [override] : [])].flatMap((file) => ['-f', file.absolute]);
    // What Sail's script would set. Its own checks would take down a stack that has a stopped container.
    const forSail = this.isSail && {
      WWWUSER: this.variable('WWWUSER') ?? String(process.getuid?.() ?? 1000),
      WWWGROUP: this.variable('WWWGROUP') ?? String(process.getgid?.() ?? 1000),
      SAIL_SKIP_CHECKS: '1',
    };
    return {
      program: program ?? app.use(Engine).program,
      args: [...(program ? [] : ['compose']), ...files, ...args],
      cwd: this.dir,
      env: { PWD: this.dir.absolute, COMPOSE_REMOVE_ORPHANS: 'false', BUILDKIT_PROGRESS: 'plain', ...forSail },
      label: `${program ? 'sail' : 'docker compose'} ${args[0]}`,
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

function variableIn(folder: Folder, name: string): string | undefined {
  return envFileValue(folder.text('.env'), name) || undefined;
}
