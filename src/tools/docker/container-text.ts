import { stateText, type Container } from '../../servers/containers/container.ts';

export type ContainerFacts = Omit<Container, 'labels' | 'binds' | 'imageId' | 'workingDir' | 'healthOutput'>;

/** Ports of databases, caches and mail, which a browser cannot open. */
const NOT_HTTP = new Set([22, 25, 1025, 1433, 3306, 5432, 5672, 6379, 11_211, 27_017]);

export function containerFacts(container: Container): ContainerFacts {
  const { containerId, name, image, status, exitCode, outOfMemory, health, ports, service } = container;
  return { containerId, name, image, status, exitCode, outOfMemory, health, ports, service };
}

/** `3f2a9c1b7d40 web (nginx): running, http://localhost:8080 -> 80` */
export function containerLine(facts: ContainerFacts): string {
  const ports = facts.ports.map(({ host, container, protocol }) => {
    const scheme = protocol !== 'tcp' ? `${protocol}://` : NOT_HTTP.has(container) ? '' : 'http://';
    return `${container === 443 ? 'https://' : scheme}localhost:${host} -> ${container}`;
  });
  return `${facts.containerId} ${facts.service ?? facts.name} (${facts.image}): ${[stateText(facts), ...ports].join(', ')}`;
}
