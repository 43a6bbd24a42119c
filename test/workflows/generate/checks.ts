import { expect } from 'vitest';
import type { Server } from '../../support/client.ts';
import { freePort } from '../../support/projects.ts';

export const PROPS = [
  { name: 'title', type: 'string' },
  { name: 'size', type: `"small" | 'large'`, optional: true },
  { name: 'active', type: 'boolean' },
  { name: 'tags', type: 'string[]' },
  { name: 'onPick', type: '(tag: string) => void', optional: true },
];

/** Each of these checks has to run, and find nothing. */
export async function expectChecksPass({ call }: Server, checks: string[], scope = {}) {
  const { text, data } = await call('run_project_checks', { checks, ...scope });
  const passed = data.checks.filter(({ ok }) => ok).map(({ kind }) => kind);
  expect(text).toMatch(/^PASS/);
  expect(new Set(passed), text).toEqual(new Set(checks));
}

/** Runs `use` with the URL of the dev server. */
export async function withDevServer({ call }: Server, scope: object, use: (url: string) => Promise<void>) {
  const { data } = await call('start_dev_server', { ...scope, port: await freePort(), timeoutMs: 240_000 });
  try {
    await use(data.url);
  } finally {
    await call('stop_process');
  }
}

/** Opens a page, waits for each text, and expects no error from the browser, the server or the build. */
export async function expectPage({ call }: Server, url: string, ...texts: string[]) {
  await call('browser_navigate', { url });
  await call('browser_act', { steps: texts.map((value) => ({ action: 'wait', value, timeoutMs: 120_000 })) });
  const { text } = await call('get_errors');
  expect(text).toMatch(/^No current errors/);
}

/** The answers of a generated route with GET and POST, whose last segment is `:id`. */
export async function expectEndpoint(url: string) {
  const read = await fetch(`${url}/7`);
  expect(await read.json()).toEqual({ ok: true, params: { id: '7' } });
  const headers = { 'content-type': 'application/json' };
  const written = await fetch(`${url}/7`, { method: 'POST', headers, body: '{"tea":"sencha"}' });
  expect(written.status).toBe(201);
  expect(await written.json()).toMatchObject({ received: { tea: 'sencha' } });
}
