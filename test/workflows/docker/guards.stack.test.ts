import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { connectThrough, pathWithoutPhp, withoutEngine } from '../../support/docker.ts';
import { makeProject, serveProject, writeFiles } from '../../support/projects.ts';

// The real docker CLI and Compose, with no engine: whatever is refused here is refused before anything starts.

const outside = makeProject({
  'secret.txt': 'x',
  'base.yaml': { services: { base: { image: 'nginx', pid: 'host' } } },
});
const root = makeProject({ 'src/a.txt': 'a', '.env': `DATA=${outside}\n`, Dockerfile: 'FROM scratch\n' });
let server: Server;

beforeAll(async () => {
  symlinkSync(outside, path.join(root, 'link'));
  server = await connect({ root, env: withoutEngine() });
});
afterAll(() => server.close());

function up(service: object, rest: object = {}) {
  writeFiles(root, { 'compose.yaml': { services: { web: { image: 'nginx', ...service } }, ...rest } });
  return server.refusal('docker_compose_up');
}

describe('docker_run_container refuses', () => {
  test.each([
    ['is outside the workspace', { volumes: [`${outside}:/data`] }],
    ['is outside the workspace', { volumes: ['../:/data'] }],
    ['is outside the workspace', { volumes: ['~/.ssh:/data'] }],
    ['leads through a link out of the workspace', { volumes: ['./link:/data'] }],
    ['is the Docker socket', { volumes: [`${outside}/docker.sock:/var/run/docker.sock`] }],
    ['does not exist', { volumes: ['./missing:/data'] }],
    ['is not a mount', { volumes: ['./src:/app:rshared'] }],
    ['is not on loopback', { ports: ['0.0.0.0:8080:80'] }],
    ['is not a port mapping', { ports: ['99999:80'] }],
    ['Write NAME=value', { env: ['HOME'] }],
    ['2 CPUs and 2048m', { cpus: 3 }],
    ['2 CPUs and 2048m', { memory: '3g' }],
    ['is not an amount of memory', { memory: '0' }],
    ['A name has', { name: '--privileged' }],
    ['is not an image name', { image: '--privileged' }],
    ['privileged', { privileged: true }],
  ])('%s', async (cause, args) => {
    expect(await server.refusal('docker_run_container', { image: 'nginx', confirm: true, ...args })).toContain(cause);
  });

  test.each(['busybox', 'evil/nginx', 'example.test/nginx', 'nginx-extra'])('%s without confirm', async (image) => {
    expect(await server.refusal('docker_run_container', { image })).toContain('confirm: true');
  });
});

describe('docker_compose_up refuses', () => {
  test.each([
    ['web has privileged', { privileged: true }],
    ['web has cap_add', { cap_add: ['SYS_ADMIN'] }],
    ['web has devices', { devices: ['/dev/null:/dev/x'] }],
    ['web has network_mode: host', { network_mode: 'host' }],
    ['web has pid: host', { pid: 'host' }],
    ['web has ipc: host', { ipc: 'host' }],
    ['seccomp=unconfined', { security_opt: ['seccomp=unconfined'] }],
    ['is the Docker socket', { volumes: [`${outside}/docker.sock:/var/run/docker.sock`] }],
    ['is outside the workspace', { volumes: ['..:/data'] }],
    ['which is outside', { volumes: ['${DATA}:/data'] }],
    ['leads through a link', { volumes: ['./link:/data'] }],
    ['builds from', { build: outside }],
    ['web has pid: host', { extends: { file: `${outside}/base.yaml`, service: 'base' } }],
  ])('%s', async (cause, service) => {
    const text = await up(service);
    expect(text).toMatch(/^Refused, nothing was started/);
    expect(text).toContain(cause);
  });

  test('a way round through the top-level sections', async () => {
    const bind = { driver_opts: { type: 'none', o: 'bind', device: outside } };
    expect(await up({ volumes: ['data:/data'] }, { volumes: { data: bind } })).toContain(`mounts ${outside}`);
    expect(await up({ secrets: ['s'] }, { secrets: { s: { file: `${outside}/secret.txt` } } })).toContain('secret.txt');
    const hostNetwork = { networks: { out: { name: 'host', external: true } } };
    expect(await up({ networks: ['out'] }, hostNetwork)).toContain("joins the host's network");
    expect(await up({}, { include: [`${outside}/base.yaml`] })).toContain('base has pid: host');
  });

  test('a malformed file, with its cause', async () => {
    expect(await up({ portz: [] })).toMatch(/Compose cannot use compose\.yaml: .*portz/);
  });

  test('nothing in an ordinary file', async () => {
    expect(await up({ ports: ['80:80'], volumes: ['./src:/app:ro'] })).toMatch(/^The Docker engine cannot be reached/);
  });
});

describe('when Docker is not there', () => {
  const files = { Dockerfile: 'FROM scratch\n', 'compose.yaml': { services: { web: { image: 'nginx' } } } };
  const calls: [string, object][] = [
    ['docker_build_image', { tag: 'shop' }],
    ['docker_run_container', { image: 'nginx' }],
    ['docker_list_containers', {}],
    ['docker_exec', { containerId: 'web', command: ['true'] }],
    ['docker_compose_up', {}],
    ['docker_compose_down', {}],
    ['docker_push_image', { image: 'shop', confirm: true }],
  ];

  const refusals = (client: Pick<Server, 'refusal'>) => Promise.all(calls.map((call) => client.refusal(...call)));
  const allSay = (cause: string) => calls.map(() => expect.stringContaining(cause));

  test('no engine', async () => {
    expect(await refusals(await serveProject(files, { env: withoutEngine() }))).toEqual(
      allSay('The Docker engine cannot be reached'),
    );
  });

  test('an engine that hangs', async () => {
    const folder = makeProject();
    const silent = createServer((socket) => socket.resume()).listen(`${folder}/docker.sock`);
    onTestFinished(() => void silent.close());
    expect(await refusals(await serveProject(files, { env: withoutEngine(folder) }))).toEqual(
      allSay('did not answer within 5 s'),
    );
  });

  test('no CLI', async () => {
    // The server also looks in the usual install folders, so the CLI is covered in a mount namespace of its own.
    const covered = ['/usr/bin/docker', '/usr/local/bin/docker'].filter(existsSync);
    const script = `${covered.map((file) => `mount --bind /dev/null ${file};`).join(' ')} exec "$@"`;
    const options = { root: makeProject(files), env: withoutEngine() };
    const client = await connectThrough(['unshare', '--mount', 'sh', '-ec', script, 'sh'], options);
    onTestFinished(() => client.close());
    expect(await refusals(client)).toEqual(allSay('The docker command was not found'));
  });
});

describe('where PHP runs', () => {
  const app = { 'composer.json': { scripts: { where: '@php -r "echo 6 * 7;"' } } };
  const mount = { volumes: ['.:/app'] };
  const services = {
    assets: { image: 'node:22', ...mount },
    nginx: { image: 'nginx', ports: ['80:80'], ...mount },
    queue: { image: 'php:8.3', command: 'php artisan queue:work', ...mount },
    backend: { image: 'php:8.3-fpm', ...mount },
  };
  const compose = { 'compose.yaml': { services } };
  const sail = { 'docker-compose.yml': { services: { 'laravel.test': { image: 'sail-8.4/app', ...mount } } } };

  test.each([
    ['with PHP on the PATH', compose, true, [], { runs: 'host' }],
    ['without', compose, false, [], { runs: 'container', service: 'backend' }],
    ['with only a database', { 'compose.yaml': { services: { db: { image: 'mysql' } } } }, false, [], { runs: 'host' }],
    ['with Sail', sail, true, [], { runs: 'container', service: 'laravel.test' }],
    ['with Sail turned off', sail, true, ['--php-runs', 'host'], { runs: 'host' }],
    ['in a named service', compose, true, ['--php-service', 'queue'], { runs: 'container', service: 'queue' }],
  ])('%s', async (_name, files, hasPhp, flags, php) => {
    const env = { ...withoutEngine(), ...(!hasPhp && { PATH: pathWithoutPhp() }) };
    const client = await serveProject({ ...app, ...files }, { env, flags });
    expect((await client.call('detect_framework')).data.packages[0].php).toMatchObject(php);
  });

  test("the host's PHP stands in while Sail is down, unless the config forbids it", async () => {
    const env = { ...withoutEngine(), COMPOSER_ALLOW_SUPERUSER: '1' };
    const lenient = await serveProject({ ...app, ...sail }, { env });
    expect((await lenient.call('run_script', { script: 'where' })).text).toContain('42');
    const strict = await serveProject({ ...app, ...sail }, { env, flags: ['--php-runs', 'container'] });
    expect(await strict.refusal('run_script', { script: 'where' })).toMatch(/project's container.*cannot be reached/);
  });
});
