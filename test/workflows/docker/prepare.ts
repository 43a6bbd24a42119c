import { expect, test } from 'vitest';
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
}
