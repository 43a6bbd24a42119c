import type { Lines, DatabaseLogin } from '../../../project/abilities/image.ts';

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

export function databaseUrl(
  { engine, port, name, password }: DatabaseLogin,
  mysqlScheme = 'mysql',
): Record<string, string> {
  return {
    DATABASE_URL: `${engine === 'postgres' ? 'postgresql' : mysqlScheme}://${name}:${password}@${engine}:${port}/${name}`,
  };
}
