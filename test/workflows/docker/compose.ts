import { expect, test } from 'vitest';
import type { Engine } from '../../support/docker.ts';
import { IDLE } from './containers.ts';

const shell = (script: string) => ({ image: 'busybox', command: ['sh', '-c', `trap exit TERM; ${script}`] });
const healthyWith = (file: string) => ({ test: ['CMD', 'ls', file], interval: '300ms', retries: 200 });

export function composeTests(engine: Engine) {
  test('waits for health, imposes loopback and limits, and keeps volumes unless confirmed', async () => {
    const services = {
      db: {
        ...shell('sleep 2; touch /data/ready; sleep 600 & wait'),
        healthcheck: healthyWith('/data/ready'),
        volumes: ['data:/data'],
      },
      seed: { ...shell('echo seeded') },
      web: {
        ...shell('ls /data/ready || exit 9; httpd -f -p 80 & wait'),
        ports: ['8081:80'],
        volumes: ['data:/data'],
        deploy: { resources: { limits: { cpus: '16', memory: '64m' } } },
        depends_on: { db: { condition: 'service_healthy' } },
      },
    };
    const { call, refusal } = await engine.serveProject({
      'compose.yaml': { name: 'shop', services, volumes: { data: {} } },
    });
    const { data, text } = await call('docker_compose_up');
    expect(data.services.find(({ service }) => service === 'db').health).toBe('healthy');
    expect(text).toContain('web (busybox): running, http://localhost:8081 -> 80');
    const [web, db] = JSON.parse(await engine.docker('inspect', 'shop-web-1', 'shop-db-1'));
    expect(web.HostConfig).toMatchObject({ Memory: 64 * 1024 ** 2, NanoCpus: 2e9 });
    expect(web.HostConfig.PortBindings).toEqual({ '80/tcp': [{ HostIp: '127.0.0.1', HostPort: '8081' }] });
    expect(db.HostConfig.Memory).toBe(2 * 1024 ** 3);
    expect((await call('docker_get_container_logs', { containerId: 'seed' })).text).toContain('seeded');

    expect((await call('docker_compose_down')).text).toContain('volumes kept: shop_data');
    expect(await refusal('docker_compose_down', { volumes: true })).toContain('confirm: true');
    expect(await engine.docker('volume', 'ls')).toContain('shop_data');
    await call('docker_compose_down', { volumes: true, confirm: true });
    expect(await engine.docker('volume', 'ls')).not.toContain('shop_data');
  });

  test('reports a service that exits or stays unhealthy, with its log', async () => {
    const services = {
      api: shell('echo "DATABASE_URL is not set" >&2; exit 2'),
      db: { ...shell('echo recovering; sleep 600 & wait'), healthcheck: { ...healthyWith('/never'), retries: 2 } },
    };
    const { refusal } = await engine.serveProject({ 'compose.yaml': { services } });
    expect(await refusal('docker_compose_up', { services: ['api'] })).toMatch(
      /api failed \(exited 2\). Its log:\n +DATABASE_URL is not/,
    );
    expect(await refusal('docker_compose_up', { services: ['db'] })).toMatch(
      /db failed \(running, unhealthy\)[^]*recovering[^]*\/never/,
    );
  });

  test('a refusal starts nothing', async () => {
    const idle = { image: 'busybox', command: IDLE };
    const { refusal } = await engine.serveProject({
      'compose.yaml': { name: 'refused', services: { fine: idle, bad: { ...idle, privileged: true } } },
      'many.yaml': { name: 'refused', services: { web: { ...idle, deploy: { replicas: 6 } } } },
    });
    expect(await refusal('docker_compose_up')).toContain('bad has privileged');
    expect(await refusal('docker_compose_up', { file: 'many.yaml' })).toContain('limit of 5');
    expect(await engine.docker('ps', '--all')).not.toContain('refused');
  });
}
