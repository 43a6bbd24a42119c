import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { phpComposeFiles, phpPlace } from '../../servers/containers/php/place.ts';
import type { PackageFacts } from './packages.ts';

/** Adds where a PHP package's PHP runs, and the command that starts it there. */
export async function withPhpPlace(app: App, facts: PackageFacts): Promise<PackageFacts> {
  if (!facts.managers.some(({ name }) => name === 'composer')) return facts;
  const dir = app.workspace.resolve(facts.path);
  const files = phpComposeFiles(app, dir);
  // Without Compose the service is not known, but a container is still what the project asks for.
  const place = await phpPlace(app, dir).catch((error: unknown) => {
    if (error instanceof ToolError) return { service: undefined };
    throw error;
  });
  if (!files || !place) return { ...facts, php: { runs: 'host' } };
  const dev = facts.commands.dev?.map((command) => (command.startsWith('php ') ? files.upText : command));
  return {
    ...facts,
    php: { runs: 'container', composeFile: files.name, service: place.service },
    commands: { ...facts.commands, ...(dev && { dev }) },
  };
}
