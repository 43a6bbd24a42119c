import { z } from 'zod';
import { grep } from '../../core/grep.ts';
import { counted, lines } from '../../core/text.ts';
import { Containers } from '../../servers/containers/containers.ts';
import { Images } from '../../servers/containers/images.ts';
import { ContainerLogs } from '../../servers/containers/logs.ts';
import { commandLoss } from '../../servers/erasing-commands.ts';
import { count, flag, milliseconds, word, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { checkedOptions, runContainer } from '../../workflows/docker/run.ts';
import { HEADER_ROOM, lastLines } from '../processes/job-text.ts';
import { containerFacts, containerLine } from './container-text.ts';

const containerId = word.describe('Id, name or compose service');

const START_LOG_LINES = 20;
const SEARCHED_LINES = 10_000;

export const runContainerTool = defineTool({
  name: 'docker_run_container',
  effect: 'execute',
  description: 'Start a container in the background, with ports on loopback and limits. It is removed at shutdown.',
  keywords: 'image launch database postgres mysql redis nginx',
  input: {
    image: word,
    name: word.optional(),
    ports: words.optional().describe('"8080:80", or "80" for any free port'),
    env: words.optional().describe('"NAME=value"'),
    volumes: words.optional().describe('"./src:/app", "./src:/app:ro" or "volume-name:/data"'),
    command: words.optional(),
    cpus: z.number().min(0.01).optional(),
    memory: word.optional().describe('512m, 1g'),
  },
  async confirm(request, app, call) {
    await checkedOptions(app, request, call);
    const isTrusted = await app.use(Images).isTrusted(request.image, call);
    return isTrusted ? undefined : `run ${request.image}, an image that is neither built here nor allow-listed`;
  },
  async run(request, app, call) {
    const { container, listening } = await runContainer(app, request, call);
    const needsLog = container.status !== 'running' || listening === false;
    const log = needsLog ? await app.use(ContainerLogs).read(container, START_LOG_LINES, call) : [];
    return { ...containerFacts(container), listening, output: lastLines(log, START_LOG_LINES, 4000).text };
  },
  text: (started) =>
    lines(
      containerLine(started),
      started.listening === false &&
        'Nothing listens behind its ports yet. It may still be starting; a server must listen on 0.0.0.0, not localhost.',
      started.output,
    ),
  failed: ({ exitCode }) => Boolean(exitCode),
});

export const listContainers = defineTool({
  name: 'docker_list_containers',
  effect: 'read',
  description: 'The containers that this server started, with their state and ports.',
  keywords: 'ps running status',
  input: {},
  run: async (_args, app, call) => ({ containers: (await app.use(Containers).list(call)).map(containerFacts) }),
  text: ({ containers }) => lines(containers.map(containerLine)) || 'This server has no containers.',
});

export const getContainerLogs = defineTool({
  name: 'docker_get_container_logs',
  effect: 'read',
  description: 'The output of a container that this server started.',
  keywords: 'stdout stderr compose service',
  input: { containerId, tail: count(100), grep: word.optional() },
  async run({ containerId: id, tail, grep: pattern }, app, call) {
    const container = await app.use(Containers).find(id, call);
    const log = await app.use(ContainerLogs).read(container, pattern ? SEARCHED_LINES : tail, call);
    // Masked before the search, or a pattern could spell out a secret one character at a time.
    const masked = app.redactor.masker().text(log.join('\n')).split('\n');
    const matching = grep(masked.filter(Boolean), pattern, String);
    const { text, shown } = lastLines(matching, tail, app.settings.maxOutputChars - HEADER_ROOM);
    return { ...containerFacts(container), output: text, earlierLines: matching.length - shown };
  },
  text: (log) =>
    lines(
      containerLine(log),
      log.earlierLines > 0 && `[${counted(log.earlierLines, 'earlier line')} left out: narrow with grep]`,
      log.output || '(no matching output)',
    ),
});

export const exec = defineTool({
  name: 'docker_exec',
  effect: 'execute',
  description: 'Run a command in a container that this server started. Gives both streams and the exit code.',
  keywords: 'inside shell compose service',
  input: { containerId, command: words.min(1), timeoutMs: milliseconds.optional() },
  confirm: ({ command: [program = '', ...args] }, app, call) =>
    commandLoss(app, { program, args, cwd: app.workspace.root }, call),
  async run({ containerId: id, command, timeoutMs }, app, call) {
    const job = await app.use(Containers).exec(id, command, call, timeoutMs);
    const room = (app.settings.maxOutputChars - HEADER_ROOM) / 2;
    const [stdout = '', stderr = ''] = (['stdout', 'stderr'] as const).map((stream) => {
      const all = job.output.lines({ stream });
      const { text, shown } = lastLines(all, Infinity, room);
      const rest = `[${counted(all.length - shown, 'earlier line')}: get_process_logs {processId: "${job.id}"}]`;
      return lines(shown < all.length && rest, text);
    });
    return { processId: job.id, exitCode: job.ending?.exitCode ?? null, state: job.state, stdout, stderr };
  },
  text: ({ state, stdout, stderr }) =>
    lines(`${state === 'exited 0' ? '' : 'FAIL '}${state}`, stdout, stderr && `stderr:\n${stderr}`),
});

export const stopContainer = defineTool({
  name: 'docker_stop_container',
  effect: 'execute',
  description: 'Stop a container that this server started. Its log stays readable.',
  keywords: 'kill end',
  input: { containerId },
  run: async ({ containerId: id }, app, call) => containerFacts(await app.use(Containers).stop(id, call)),
  text: ({ containerId: id, name }) => `stopped ${id} ${name}`,
});

export const removeContainer = defineTool({
  name: 'docker_remove_container',
  effect: 'destructive',
  description: 'Stop and remove a container that this server started. Volumes are kept.',
  keywords: 'delete rm',
  input: { containerId, force: flag.describe('Kill it at once') },
  async run({ containerId: id, force }, app, call) {
    const container = await app.use(Containers).find(id, call);
    await app.use(Containers).remove([container], call, force);
    return { containerId: container.containerId, name: container.name };
  },
  text: ({ containerId: id, name }) => `removed ${id} ${name}`,
});
