import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect } from 'vitest';
import type { Server } from './client.ts';
import { placeOf } from './projects.ts';

/** The page to open, the button to click if one must be, what the reply must say, and the code that it must point at. */
export type Bug = [name: string, path: string, button: string, message: string, file: string, code: string];

/** One call must tell the fault once, at its line, briefly. */
export async function expectBugTold(server: Server, root: string, [, url, button, message, file, code]: Bug) {
  const opened = await server.call('browser_navigate', { url });
  const { text } = button ? await server.call('browser_click', { selector: `button "${button}"` }) : opened;
  const place = new RegExp(`^ +${placeOf(root, file, code).replace(/[.()[\]+$]/g, '\\$&')}\\b`, 'gm');
  expect(text).toContain(message);
  expect(text.match(place), text).toHaveLength(1);
  expect(text).not.toMatch(/not mapped|^late/m);
  expect(encode(text).length, text).toBeLessThanOrEqual(250);
}

/** The build errors that `get_errors` lists, which a dev server's watcher may need a moment to bring about. */
export function expectBuildErrors(server: Server) {
  const read = async () => (await server.call('get_errors')).data.errors.filter(({ source }) => source === 'build');
  return expect.poll(async () => (await read()).filter(({ state }) => state !== 'fixed'), {
    timeout: 180_000,
    interval: 500,
  });
}
