import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';

// Imports no test runner, because the benchmark uses it too.

/** Text, bytes, or an object to write as JSON. */
export type Files = Record<string, string | Uint8Array | object>;

export function writeFiles(root: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    mkdirSync(path.dirname(file), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(file, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

export function readText(root: string, name: string) {
  return readFileSync(path.resolve(root, name), 'utf8');
}

/** `file:line` of the first line that holds this text. */
export function placeOf(root: string, name: string, text: string) {
  const index = readText(root, name)
    .split('\n')
    .findIndex((line) => line.includes(text));
  if (index < 0) throw new Error(`${name} does not hold ${text}`);
  return `${name}:${index + 1}`;
}

/** Replaces text in a file, and gives a function that undoes it. */
export function edit(root: string, name: string, from: string, to: string) {
  const before = readText(root, name);
  if (!before.includes(from)) throw new Error(`${name} does not hold ${from}`);
  writeFiles(root, { [name]: before.replace(from, () => to) });
  return () => writeFiles(root, { [name]: before });
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, resolve));
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  return port;
}
