import { expect, onTestFinished } from 'vitest';
import { startService } from '../frameworks/probed.ts';
import type { Server } from './client.ts';
import { placeOf } from './projects.ts';

/** Asks a running app through http_request, and words its notes as `kind place message`. */
export function askerOf(server: Server, root: string) {
  const ask = (url: string, more: object = {}) => server.attempt('http_request', { url, ...more });
  const notes = async (url: string, more: object = {}) =>
    (await ask(url, more)).data.notes.map(({ kind, file, line, message }) => `${kind} ${file}:${line} ${message}`);
  /** The request gets one note, at the line that holds `code`. */
  const expectNote = async (url: string, kind: string, [file, code]: string[], message: string, more: object = {}) => {
    const [note, ...others] = await notes(url, more);
    expect(note, url).toContain(`${kind} ${placeOf(root, file, code)} `);
    expect(note, url).toContain(message);
    expect(others, url).toEqual([]);
  };
  return { ask, notes, expectNote };
}

/** A call gets a note at its line; once it is mocked, it gets the mock's reply and reaches nobody. */
export async function expectMockable(server: Server, root: string, url: string, place: string[]) {
  const { ask, expectNote } = askerOf(server, root);
  const other = await startService();
  onTestFinished(async () => {
    await other.close();
  });
  const calling = `${url}?to=${other.origin}/declined`;
  await expectNote(calling, 'outgoing', place, '/declined answered 402, no funds');
  await server.call('browser_mock', { side: 'server', urlPattern: '*/declined', body: { left: 7 } });
  expect((await ask(calling)).data).toMatchObject({ status: 200, body: expect.stringContaining('left'), notes: [] });
  await server.call('browser_mock', { side: 'server', urlPattern: '*/declined', abort: true });
  expect((await ask(calling)).data.status).toBe(500);
  await server.call('browser_mock', { side: 'server', clear: true });
  expect(other.hits('/declined')).toBe(1);
}
