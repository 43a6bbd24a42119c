import { isPublicName } from '../../core/secrets/names.ts';
import type { Folder } from '../../project/folder.ts';
import { envFileVariables } from '../test-databases/variables.ts';

/** What a production build reads, the later over the earlier. No image holds them. */
const BUILD_FILES = ['.env', '.env.local', '.env.production', '.env.production.local'];

const publicOnes = (variables: Record<string, string>): [string, string][] =>
  Object.entries(variables).filter(([name]) => /^\w+$/.test(name) && isPublicName(name));

/** The variables that a bundler writes into the pages, by the folder's env files and their example. */
export function publicNames(folder: Folder): string[] {
  return publicOnes(envFileVariables(folder, ['.env.example', ...BUILD_FILES])).map(([name]) => name);
}

/** The values of those that a Dockerfile takes as arguments without a default. */
export function publicArguments(folder: Folder, dockerfile: string): Record<string, string> {
  const declared = new Set([...dockerfile.matchAll(/^\s*ARG +(\w+)\s*$/gim)].map(([, name]) => name));
  return Object.fromEntries(publicOnes(envFileVariables(folder, BUILD_FILES)).filter(([name]) => declared.has(name)));
}
