import { lines, listed } from '../../core/text.ts';
import { Compose } from '../../servers/containers/compose/compose.ts';
import { ComposeFiles } from '../../servers/containers/compose/files.ts';
import { Containers } from '../../servers/containers/containers.ts';
import { flag, milliseconds, words, workspacePath } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { containerFacts, containerLine } from './container-text.ts';

const file = workspacePath.optional().describe('A compose file, or its folder');

export const composeUp = defineTool({
  name: 'docker_compose_up',
  effect: 'execute',
  description:
    'Start the services of a compose file and wait until they are healthy. One that fails comes with its log.',
  keywords: 'stack sail containers database',
  input: {
    file,
    services: words.optional(),
    build: flag.describe('Build existing images again'),
    timeoutMs: milliseconds.optional().describe('For health; default 2 minutes'),
    confirm: flag.describe("Replace the user's own stopped containers of this project"),
  },
  async run({ file: name, confirm, ...request }, app, call) {
    const files = ComposeFiles.named(app, name);
    const { project, containers, failure, notes } = await app
      .use(Compose)
      .up(files, { ...request, mayReplace: confirm }, call);
    const services = containers.map((one) => ({ ...containerFacts(one), ours: app.use(Containers).owns(one) }));
    return { ok: !failure, project, services, failure, notes };
  },
  text: ({ project, services, failure, notes }) =>
    lines(
      failure ? `FAIL, ${project} is not up` : `${project} is up`,
      failure,
      services.map((one) => containerLine(one) + (one.ours ? '' : ", the user's own (left as it is)")),
      notes,
    ),
  failed: ({ ok }) => !ok,
});

export const composeDown = defineTool({
  name: 'docker_compose_down',
  effect: 'destructive',
  description: 'Stop and remove the containers that this server started from a compose file. Keeps volumes by default.',
  keywords: 'stack sail tear down',
  input: { file, volumes: flag.describe('Delete its named volumes too') },
  confirm: ({ file: name, volumes }, app) =>
    volumes ? `delete the volumes of ${ComposeFiles.named(app, name).name}, with their data` : undefined,
  run: ({ file: name, volumes = false }, app, call) =>
    app.use(Compose).down(ComposeFiles.named(app, name), volumes, call),
  text: ({ project, removed, left, volumesRemoved, volumesKept }) =>
    lines(
      removed.length > 0 ? `${project}: removed ${listed(removed)}` : `${project}: this server has no container in it`,
      left.length > 0 && `left alone, since this server did not start them: ${listed(left)}`,
      volumesRemoved.length > 0 && `volumes deleted: ${listed(volumesRemoved)}`,
      volumesKept.length > 0 && `volumes kept: ${listed(volumesKept)}`,
    ),
});
