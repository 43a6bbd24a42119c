import type { Site } from '../../project/site.ts';

export function composerStep(...args: string[]): { program: string; args: string[] } {
  return { program: 'composer', args: [...args, '--no-interaction', '--no-progress'] };
}

/** Composer takes the newest skeleton that the installed PHP can run. */
export function createProject(site: Site, skeleton: string): { program: string; args: string[] } {
  return composerStep('create-project', skeleton, site.name, '--no-install', '--no-scripts', '--remove-vcs');
}
