import { expect } from 'vitest';

/** Every type, a word that SQL reserves, and two that may be left out. */
export const FIELDS = [
  { name: 'title', type: 'string' },
  { name: 'body', type: 'text', nullable: true },
  { name: 'order', type: 'integer' },
  { name: 'unit_price', type: 'decimal' },
  { name: 'published', type: 'boolean' },
  { name: 'due_on', type: 'date' },
  { name: 'sent_at', type: 'datetime', nullable: true },
  { name: 'meta', type: 'json' },
];

const RECORD = {
  title: 'Tea',
  order: 3,
  unit_price: 9.99,
  published: false,
  due_on: '2030-01-31',
  sent_at: '2030-01-31T12:00:00Z',
  meta: { tags: ['green'] },
};

async function send(method: string, url: string, body?: object) {
  const headers = { 'content-type': 'application/json', accept: 'application/json' };
  const response = await fetch(url, { method, headers, body: body && JSON.stringify(body) });
  return { status: response.status, body: await response.json().catch(() => undefined) };
}

/** Creates, lists, updates and deletes a record of a resource that has FIELDS. */
export async function expectWorkingResource(list: string) {
  const created = await send('POST', list, RECORD);
  const stored = { ...RECORD, unit_price: '9.99', sent_at: expect.stringMatching(/^2030-01-31T12:00:00/), body: null };
  expect(created).toMatchObject({ status: 201, body: stored });
  const item = list.endsWith('/') ? `${list}${created.body.id}/` : `${list}/${created.body.id}`;

  for (const wrong of [{ title: null }, { order: 'many' }, { due_on: '2030-13-45' }]) {
    expect(await send('POST', list, { ...RECORD, ...wrong })).toMatchObject({
      status: expect.toBeOneOf([400, 422]),
      body: { errors: { [Object.keys(wrong)[0]]: expect.anything() } },
    });
  }
  expect((await send('PATCH', item, { title: 'Chai', published: true })).status).toBe(200);
  const updated = { ...stored, title: 'Chai', published: true };
  expect((await send('GET', list)).body).toMatchObject([updated]);
  expect((await send('GET', item)).body).toMatchObject(updated);
  expect((await send('DELETE', item)).status).toBe(204);
  expect((await send('GET', item)).status).toBe(404);
}

export const routeLines = ({ data }) =>
  data.routes.map(({ methods, path, kind, file, line }) => `${methods} ${path} ${kind} ${file}:${line}`);
