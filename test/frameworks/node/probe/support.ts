import { expect } from 'vitest';
import { literalPattern } from '../../../../src/core/text.ts';
import type { Server } from '../../../support/client.ts';
import { startCountingSite } from '../../../support/counting-site.ts';
import { placeOf } from '../../../support/files.ts';
import { prepared } from '../../../support/real-apps.ts';

const PRISMA_SCHEMA = `generator client {
  provider = "prisma-client-js"
}
datasource db {
  provider = "postgresql"
}
model notes {
  id    Int    @id
  title String
}
`;

/** Drivers, ORMs and clients, none of which has to be compiled. Generating Prisma's client needs no engine. */
export function libraries() {
  const packages =
    `pg@8 postgres@4 postgres3@npm:postgres@3 mysql2@3 mysql@2 better-sqlite3@13 libsql@0.5 @libsql/client@0.17
    mongoose@8 @supabase/supabase-js@2 knex@3 drizzle-orm@0.45 prisma@7 @prisma/client@7 @prisma/adapter-pg@7
    express@5 express4@npm:express@4 fastify@5 axios@1 stripe@18 undici@7 tsx@4 nodemon@3
    @sentry/node@10 @opentelemetry/sdk-trace-node@2 @opentelemetry/instrumentation-http@0`.split(/\s+/);
  return prepared('node-libraries', [
    { 'package.json': { private: true }, 'prisma/schema.prisma': PRISMA_SCHEMA },
    ['npm', 'install', '--ignore-scripts', '--legacy-peer-deps', ...packages],
    ['env', 'CHECKPOINT_DISABLE=1', 'PRISMA_SCHEMA_ENGINE_BINARY=/bin/true', 'npx', 'prisma', 'generate'],
  ]);
}

export function repliesOf(server: () => Server) {
  const send = (url: string, args: object = {}) => server().call('http_request', { url, ...args });
  return {
    send,
    /** Without the slow ones, which a loaded machine may add. */
    notes: async (url: string) =>
      (await send(url)).data.notes
        .filter(({ kind, message }) => kind !== 'swallowed' && !/ took \d/.test(message))
        .map(({ message, file, line }) => `${message} @ ${file}:${line}`),
    crash: async (url: string, args: object = {}) => {
      const { data, text } = await send(url, args);
      const error = data.failedRequests[0]?.serverError;
      expect(error?.joinedBy, text).toBe('id');
      expect(data.errors, text).toEqual([]);
      return `${error.message} @ ${error.file}:${error.line}`;
    },
  };
}

/** `path` takes a number, and fails with `row <number> is broken` at `code`, the lower numbers last. */
export async function expectRightPairings(server: Server, root: string, path: string, file: string, code: string) {
  const script = `Promise.all(Array.from({ length: 50 }, (_, n) => fetch('${path}' + n).then((reply) => reply.text())))`;
  const { data } = await server.call('browser_eval', { code: `${script}.then(() => 'done')` });
  const pairs = data.failedRequests.map(
    ({ url, serverError: error }) => `${url}: ${error?.message} @ ${error?.file}:${error?.line} by ${error?.joinedBy}`,
  );
  const right = (n: number) => `${path}${n}: Error: row ${n} is broken @ ${placeOf(root, file, code)} by id`;
  expect(pairs.toSorted()).toEqual(Array.from({ length: 50 }, (_, n) => right(n)).toSorted());
}

/** A call of the app's to `url` is answered with 402 by `partner`, and the app answers with what it was given. */
export async function expectCallNotedAndMocked(server: Server, partner: Partner, url: string, place: string) {
  const { notes, send } = repliesOf(() => server);
  const note = `^the server's call \\w+ ${partner.origin}/v1/charges answered 402, .*card declined.* @ ${literalPattern(place)}$`;
  expect(await notes(url)).toEqual([expect.stringMatching(new RegExp(note))]);
  const before = partner.hits('/v1/charges');
  await server.call('browser_mock', { side: 'server', urlPattern: '/v1/charges', body: { id: 'payé' } });
  const { data } = await send(url);
  await server.call('browser_mock', { side: 'server', clear: true });
  expect([data.body, data.notes, partner.hits('/v1/charges')]).toEqual([expect.stringContaining('payé'), [], before]);
}

/** Stands for somebody else's API. */
export function startPartner() {
  const declined = JSON.stringify({ error: { type: 'card_error', message: 'card declined' } });
  return startCountingSite({
    '/v1/charges': (response) =>
      Object.assign(response, { statusCode: 402 }).setHeader('content-type', 'application/json').end(declined),
  });
}

export type Partner = Awaited<ReturnType<typeof startPartner>>;
