import { expect, test, vi } from 'vitest';
import type { Engine } from '../../support/docker.ts';
import { standInArchive } from '../../support/docker-images.ts';

const listening = (port: number) => ['sh', '-c', `trap exit TERM; httpd -f -p ${port} & wait`];

export function prepareTests(engine: Engine) {
  test("the cache that the app names is started from the project's compose file, and nothing else is", async () => {
    const services = {
      cache: { image: 'busybox', command: listening(6379), ports: ['6390:6379'] },
      web: { image: 'busybox', command: listening(80) },
    };
    const { call } = await engine.serveProject({
      'package.json': {},
      '.env.example': 'REDIS_URL=redis://localhost:6390\n',
      'compose.yaml': { name: 'prepared', services },
    });
    expect((await call('prepare_project')).text).toContain('started the service cache of compose.yaml');
    expect(await engine.docker('ps', '--filter=name=prepared', '--format={{.Names}}')).toBe('prepared-cache-1');
    expect((await call('prepare_project')).data.steps).toEqual([]);
  });

  test('without a compose file it is a container of ours, on loopback and with a volume', async () => {
    const command = `CMD ${JSON.stringify(listening(6379))}`;
    await engine.run(['docker', 'import', '--change', command, '-', 'redis:7'], {
      inputFile: await standInArchive('busybox'),
    });
    const { call } = await engine.serveProject({ 'package.json': {}, '.env': 'REDIS_URL=redis://localhost:6391\n' });
    expect((await call('prepare_project')).text).toContain('started Redis at localhost:6391 from redis:7');
    expect(
      await engine.docker('ps', '--no-trunc', '--filter=ancestor=redis:7', '--format={{.Ports}} {{.Mounts}}'),
    ).toMatch(/^127\.0\.0\.1:6391->6379\/tcp web-dev-mcp-.*-redis-6391$/);
    expect((await call('prepare_project')).data.steps).toEqual([]);
  });

  test('a PostgreSQL of ours takes the login of the app, and keeps its data for the next server', async () => {
    await engine.standIn('postgres', 'postgres:17');
    const files = { 'package.json': {}, '.env': 'DATABASE_URL=postgres://shop:p%40ss-7f3a91@localhost:5441/teas\n' };
    const first = await engine.serveProject(files);
    expect((await first.call('prepare_project')).text).toContain('started PostgreSQL at localhost:5441');
    await first.call('db_execute', { sql: 'CREATE TABLE teas AS SELECT current_user AS owner', confirm: true });
    await first.close();
    await vi.waitFor(
      async () => expect(await engine.docker('ps', '-aq', '--filter=ancestor=postgres:17')).toBe(''),
      60_000,
    );

    const next = await engine.serveProject({}, { root: first.root });
    await next.call('prepare_project');
    expect((await next.call('db_query', { sql: 'SELECT owner FROM teas' })).data.rows).toEqual([['shop']]);
  });

  test("a compose file's PostgreSQL is waited for, and given the database that it lacks", async () => {
    await engine.standIn('postgres', 'postgres:16');
    const db = { image: 'postgres:16', environment: { POSTGRES_PASSWORD: '${DB_PASSWORD}' }, ports: ['5442:5432'] };
    const { call } = await engine.serveProject({
      'package.json': {},
      '.env.example': 'DB_PASSWORD=pass-7f3a91\nDATABASE_URL=postgres://postgres:${DB_PASSWORD}@localhost:5442/teas\n',
      'compose.yaml': { name: 'teas', services: { db } },
    });
    expect((await call('prepare_project')).data.steps.slice(1)).toEqual([
      'started the service db of compose.yaml, until this server exits',
      'created the database: PostgreSQL "teas" on localhost',
    ]);
    expect((await call('prepare_project')).data.steps).toEqual([]);
  });
}
