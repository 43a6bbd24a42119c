import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Finished, RunOptions } from '../../core/runner/runner.ts';
import { clip, duration, oneLine } from '../../core/text.ts';
import { within } from '../../core/waiting.ts';

const ANSWER_MS = 4500;
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;
const UNREACHABLE =
  /Cannot connect to the Docker daemon|error during connect|(?:failed|trying) to connect to the docker/i;

/** What the CLI said went wrong, without its usage hints. */
export function complaintOf({ job }: Finished): string {
  const said = job.output.lines({ stream: 'stderr' }).filter((line) => line.trim() && !/--help|level=warn/.test(line));
  const text = said.slice(-6).join('\n');
  return clip(text.replace(/^(?:docker: )?Error response from daemon: /gm, ''), 800) || job.state;
}

/** The docker CLI, and through it whichever engine the user's context or DOCKER_HOST names. */
export class Engine {
  private cpuCount?: number;

  constructor(private readonly app: App) {}

  get program(): string {
    const program = this.app.runner.which('docker');
    if (program) return program;
    throw new ToolError(
      'The docker command was not found. Install Docker Desktop or Docker Engine, or add it to PATH.',
    );
  }

  command(args: string[]): Command {
    return { program: this.program, args, cwd: this.app.workspace.root, env: { DOCKER_CLI_HINTS: 'false' } };
  }

  /** A question that a working engine answers at once. Throws if there is no engine; any other failure is a result. */
  async ask(args: string[], call?: Call): Promise<Finished> {
    const options = { unlisted: true, captureBytes: MAX_ANSWER_BYTES, timeoutMs: ANSWER_MS };
    const answer = await within(ANSWER_MS, this.app.runner.run(this.command(args), call, options));
    if (!answer || answer.reason) {
      throw new ToolError(`The Docker engine did not answer within ${duration(ANSWER_MS)}. Restart Docker.`);
    }
    if (answer.ok || !UNREACHABLE.test(complaintOf(answer))) return answer;
    throw new ToolError(
      `The Docker engine cannot be reached: ${oneLine(complaintOf(answer), 300)}\nStart Docker, or check DOCKER_HOST.`,
    );
  }

  /** The stdout of a question that must succeed. */
  async read(args: string[], call?: Call): Promise<string> {
    return outputOf(await this.ask(args, call), args);
  }

  /** Call before work that has no deadline of its own, so that a missing or hanging engine is found out quickly. */
  async assertUp(call?: Call): Promise<void> {
    await this.read(['version', '--format', '{{.Server.Version}}'], call);
  }

  /** Work that may take its time and must succeed. Gives its stdout. */
  async carryOut(args: string[], call?: Call, options?: RunOptions): Promise<string> {
    const settings = { unlisted: true, captureBytes: MAX_ANSWER_BYTES, ...options };
    return outputOf(await this.app.runner.run(this.command(args), call, settings), args);
  }

  /** The limit on a container's CPUs. An engine refuses more than it has. */
  async cpuLimit(call?: Call): Promise<number> {
    this.cpuCount ??= Number(await this.carryOut(['info', '--format', '{{.NCPU}}'], call)) || Infinity;
    return Math.min(this.cpuCount, this.app.settings.containerCpus);
  }
}

function outputOf(finished: Finished, [verb]: string[]): string {
  if (!finished.ok) throw new ToolError(`docker ${verb} failed: ${complaintOf(finished)}`);
  return finished.stdout.toString().trim();
}
