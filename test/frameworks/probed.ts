import { expect, test } from 'vitest';
import type { Server } from '../support/client.ts';
import { startCountingSite } from '../support/counting-site.ts';
import { placeOf } from '../support/files.ts';

// What Django's probe and Rails' have to do alike, each in an app with the same addresses.

export interface Probed {
  root: string;
  server: Server;
  url: string;
  /** Stands for somebody else's API. */
  service: Awaited<ReturnType<typeof startService>>;
}

/** The request, the kind of its one note, what that says, and the file and text of its line. */
export type NoteCase = [request: string, kind: string, message: RegExp, file: string, text: string];

export function startService() {
  return startCountingSite({ '/declined': (response) => response.writeHead(402).end('no funds') });
}

/** `POST /path a=1` */
export function send({ server }: Probed, request: string, more: object = {}) {
  const [method, url, body] = request.split(' ');
  return server.call('http_request', { method, url, body, ...more });
}

export function testNotes(app: () => Probed, cases: NoteCase[], healthy: string[]) {
  test.each(cases)('%s gets one note of the kind %s', async (request, kind, message, file, text) => {
    const reply = await send(app(), request);
    const notes = reply.data.notes.map((note) => [note.kind, note.message, `${note.file}:${note.line}`]);
    expect(notes, reply.text).toEqual([[kind, expect.stringMatching(message), placeOf(app().root, file, text)]]);
    expect(reply.data.errors, reply.text).toEqual([]);
    expect(reply.data.failedRequests.filter(({ serverError }) => serverError)).toEqual([]);
  });

  test.each(healthy)('%s gets no note', async (request) => {
    const { data, text } = await send(app(), request);
    expect(data, text).toMatchObject({ notes: [], errors: [], failedRequests: [] });
  });
}

/** `/fail?n=7` waits a little, and throws `order 7 failed`. */
export async function expectPairedErrors({ server, url }: Pick<Probed, 'server' | 'url'>) {
  await server.call('browser_navigate', { url });
  const code = `const headers = { accept: 'text/plain' };
    await Promise.all([...Array(50).keys()].map((n) => fetch('/fail?n=' + n, { headers })));`;
  const { data } = await server.call('browser_eval', { code });
  const pairs = data.failedRequests.map(({ url: failed, serverError }) => [
    failed,
    serverError?.message,
    serverError?.joinedBy,
  ]);
  const wanted = [...Array(50).keys()].map((n) => [
    `/fail?n=${n}`,
    expect.stringMatching(`: order ${n} failed$`),
    'id',
  ]);
  expect(pairs).toEqual(expect.arrayContaining(wanted));
  expect(pairs).toHaveLength(50);
}

/** `/call?path=/x` answers with the status and body that the service gives for that path. */
export function testMocks(app: () => Probed) {
  test('a mocked call never reaches the service, and the others do', async () => {
    const { server, service } = app();
    const call = async (path: string) => (await send(app(), `GET /call?path=${path}`)).text;
    await server.call('browser_mock', { side: 'server', urlPattern: '*/rates/*', body: { eur: 'é' } });
    await server.call('browser_mock', { side: 'server', urlPattern: '/cut', abort: true });
    expect(await call('/rates/eur')).toContain('200 {"eur":"é"}');
    expect(await call('/cut')).toContain('cut by a mock');
    expect(await call('/other')).toContain('200 <h1>A page</h1>');
    expect(['/rates/eur', '/cut', '/other'].map(service.hits)).toEqual([0, 0, 1]);
    await server.call('browser_mock', { side: 'server', clear: true });
    expect(await call('/rates/eur')).toContain('200 <h1>A page</h1>');
  });
}
