import { Containers } from '../../servers/containers/containers.ts';
import { ContainerLogs } from '../../servers/containers/logs.ts';
import type { Resource } from '../../toolkit/resource.ts';

const LINES = 1000;

export const dockerResources: Resource[] = [
  {
    name: 'container-logs',
    uri: 'workspace://containers/{containerId}/logs',
    description: 'The last lines of a container that this server started.',
    mimeType: 'text/plain',
    tool: 'docker_get_container_logs',
    list: (app) => app.use(ContainerLogs).ids(),
    async read(app, id, call) {
      const container = await app.use(Containers).find(id, call);
      return (await app.use(ContainerLogs).read(container, LINES, call)).join('\n');
    },
    watch: (app, changed) => app.use(ContainerLogs).watch(changed),
  },
];
