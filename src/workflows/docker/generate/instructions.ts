import type { WorkspacePath } from '../../../core/workspace.ts';

/** How one package becomes an image. */
export interface Recipe {
  /** The stack it was made for. */
  stack: string;
  /** The Dockerfile's stages, a line an instruction. False and undefined stand for a line that is not needed. */
  stages: Lines[];
  port: number;
  /** The build context, where that is not the package: a monorepo's member is built from the root. */
  context?: WorkspacePath;
  /** For .dockerignore, besides what every project leaves out. */
  ignore?: string[];
  notes?: string[];
}

export type Lines = (string | false | undefined | string[])[];

/** The exec form, in which no shell reads the words. */
export function execForm(...words: string[]): string {
  return `[${words.map((word) => JSON.stringify(word)).join(', ')}]`;
}

/** One RUN of several commands. */
export function run(...commands: Lines): string {
  return `RUN ${commands.flat().filter(Boolean).join(' \\\n  && ')}`;
}

export function aptInstall(...packages: string[]): string[] {
  return [
    'apt-get update',
    `apt-get install -y --no-install-recommends ${packages.join(' ')}`,
    'rm -rf /var/lib/apt/lists/*',
  ];
}
