import { expect, test, vi } from 'vitest';
import { REGISTRY, type Engine } from '../../support/docker.ts';
import { commitAll } from '../../support/git.ts';
import { makeProject, writeFiles } from '../../support/projects.ts';

const WAIT = { timeout: 60_000, interval: 200 };
export const IDLE = ['sh', '-c', 'trap exit TERM; sleep 600 & wait'];

const SITE = {
  Dockerfile: 'FROM busybox\nCOPY . /app\nCMD echo "hello $WHO"; trap exit TERM; httpd -f -p 80 -h /www & wait\n',
  '.dockerignore': 'private.txt\n',
  'private.txt': 'x',
  'my, site/index.html': '<title>Tea</title><h1>Fresh tea</h1>',
};

export function containerTests(engine: Engine) {
  const inspect = async (id: string) => JSON.parse(await engine.docker('inspect', id))[0];
  const names = async () => (await engine.docker('ps', '--all', '--format', '{{.Names}}')).split('\n');

  test.each(['1', '0'])('no secret and nothing of ours enters a build (BuildKit %s)', async (DOCKER_BUILDKIT) => {
    const files = {
      Dockerfile: 'FROM busybox\nCOPY . /app\nCMD find /app -type f; trap exit TERM; sleep 600 & wait\n',
      '.dockerignore': 'Dockerfile\ncompose.yaml\n.dockerignore\ndocs\n!docs/kept.md\n!wanted.key\n',
      'compose.yaml': { name: 'private', services: { web: { build: '.' } } },
      ...Object.fromEntries(
        ['.web-dev-mcp/a.png', 'api/.env', 'tls.key', 'wanted.key', 'docs/a.md', 'docs/kept.md'].map((file) => [
          file,
          'A=1',
        ]),
      ),
    };
    const { call } = await engine.serveProject(files, { env: { DOCKER_BUILDKIT } });
    const filesIn = async (image: string) =>
      (await engine.docker('run', '--rm', image, 'find', '/app', '-type', 'f')).split('\n').toSorted();
    const built = await call('docker_build_image', { tag: 'private' });
    expect(await filesIn('private')).toEqual(['/app/docs/kept.md', '/app/wanted.key']);
    const told = /left out as private: api\/.env, tls.key[^]*names it: wanted.key/;
    expect(built.text).toMatch(told);
    // With BuildKit, Compose asks for a newer buildx than Debian has.
    if (DOCKER_BUILDKIT === '1') return;
    expect((await call('docker_compose_up')).text).toMatch(told);
    expect(await filesIn('private-web')).toEqual(['/app/docs/kept.md', '/app/wanted.key']);
    await call('docker_compose_down');
  });

  test('build, run, open, read, exec, stop, remove and push', async () => {
    const { call, refusal, client } = await engine.serveProject(SITE);
    const tag = `${REGISTRY}/site:1`;
    const steps: string[] = [];
    await call('docker_build_image', { tag }, { onprogress: ({ message }) => steps.push(message) });
    expect(steps.join('\n')).toContain('docker build');

    const options = { ports: ['8080:80'], env: ['WHO=you; there'], volumes: ['./my, site:/www:ro'] };
    const { containerId, ports } = (await call('docker_run_container', { image: tag, name: 'site', ...options })).data;
    expect(ports).toEqual([{ host: 8080, container: 80, protocol: 'tcp' }]);
    expect((await inspect(containerId)).HostConfig).toMatchObject({
      Memory: 2 * 1024 ** 3,
      NanoCpus: 2e9,
      PortBindings: { '80/tcp': [{ HostIp: '127.0.0.1' }] },
    });
    expect((await call('browser_navigate', { url: 'http://localhost:8080' })).text).toContain('Fresh tea');
    expect((await call('docker_get_container_logs', { containerId })).text).toContain('hello you; there');
    const { contents } = await client.readResource({ uri: `workspace://containers/${containerId}/logs` });
    expect(contents[0]).toMatchObject({ text: 'hello you; there' });
    expect(await refusal('docker_run_container', { image: tag, ...options })).toContain('Choose another port');

    const listing = await call('docker_exec', {
      containerId: 'site',
      command: ['ls', '/app/Dockerfile', '/app/private.txt'],
    });
    expect(listing.data).toMatchObject({ exitCode: 1, stdout: '/app/Dockerfile' });
    expect(listing.text).toMatch(/^FAIL exited 1[^]*stderr:\n.*private.txt: No such file/);

    await call('docker_stop_container', { containerId });
    expect((await call('docker_list_containers')).data.containers).toMatchObject([{ name: 'site', status: 'exited' }]);
    await call('docker_remove_container', { containerId });
    expect(await names()).not.toContain('site');

    expect(await refusal('docker_push_image', { image: tag })).toContain(`to the registry ${REGISTRY}`);
    expect((await call('docker_push_image', { image: tag, confirm: true })).data.digest).toMatch(/^sha256:/);
    expect((await engine.get(`http://${REGISTRY}/v2/site/tags/list`)).body).toContain('"1"');
  });

  test.each(['1', '0'])('a failed build names its line, with DOCKER_BUILDKIT=%s', async (DOCKER_BUILDKIT) => {
    const { attempt, root } = await engine.serveProject({}, { env: { DOCKER_BUILDKIT } });
    const faults = ['RUN echo out of tea \\\n  && exit 3', 'COPY missing.txt /', 'RUNN true'];
    const replies = [];
    for (const fault of faults) {
      writeFiles(root, { Dockerfile: `# A site\nFROM busybox\n\nENV A=1\n${fault}\nRUN true\n` });
      replies.push(await attempt('docker_build_image', { tag: 'broken' }));
    }
    expect(replies.map(({ text }) => /Dockerfile:\d+/.exec(text)?.[0] ?? text)).toEqual(
      faults.map(() => 'Dockerfile:5'),
    );
    expect(replies[0].data.output).toBe('out of tea');
  });

  test("a container's crash is in the reply, and on the timeline at its line in the workspace", async () => {
    const { attempt, call } = await engine.serveProject({ 'src/api.js': 'const order = {};\norder.address.zip;\n' });
    const trace =
      "TypeError: Cannot read properties of undefined (reading 'zip')\n    at create (/app/src/api.js:2:15)";
    const command = ['sh', '-c', 'echo "$0" >&2; exit 1', trace];
    const reply = await attempt('docker_run_container', { image: 'redis', name: 'api', volumes: ['.:/app'], command });
    expect(reply.text).toMatch(/exited 1\nTypeError/);
    await vi.waitFor(async () => {
      expect((await call('get_errors')).data.errors).toMatchObject([{ file: 'src/api.js', line: 2 }]);
    }, WAIT);
  });

  test('a command that times out ends in the container too, and subscribers hear of new lines', async () => {
    const { call, client } = await engine.serveProject();
    const { containerId } = (await call('docker_run_container', { image: 'redis', command: IDLE })).data;
    const exec = (command: string[], timeoutMs?: number) => call('docker_exec', { containerId, command, timeoutMs });
    expect((await exec(['sleep', '555'], 3000)).text).toContain('timed out');
    expect((await exec(['ps'])).text).not.toContain('555');

    const updated = vi.fn<() => void>();
    client.setNotificationHandler('notifications/resources/updated', updated);
    await client.subscribeResource({ uri: `workspace://containers/${containerId}/logs` });
    await exec(['sh', '-c', 'echo news >/proc/1/fd/1']);
    await vi.waitFor(() => expect(updated).toHaveBeenCalled(), WAIT);
  });

  test("the count is capped, and the user's containers cannot be touched", async () => {
    const theirs = await engine.docker('run', '--detach', '--name', 'theirs', 'busybox', ...IDLE);
    const { attempt, refusal } = await engine.serveProject({}, { flags: ['--max-containers', '2'] });
    const starts = await Promise.all(
      [1, 2, 3].map(() => attempt('docker_run_container', { image: 'redis', command: IDLE })),
    );
    expect(starts.filter(({ isError }) => isError)).toMatchObject([{ text: expect.stringContaining('limit of 2') }]);
    for (const containerId of [theirs, 'theirs']) {
      for (const tool of ['docker_stop_container', 'docker_remove_container', 'docker_get_container_logs']) {
        expect(await refusal(tool, { containerId })).toContain('not a container that this server started');
      }
      expect(await refusal('docker_exec', { containerId, command: ['true'] })).toContain('not a container that');
    }
    expect((await inspect(theirs)).State.Running).toBe(true);
    await engine.docker('rm', '--force', theirs);
  });

  test.each(['shutdown', 'SIGKILL'])('after %s ours are gone, and the rest is still there', async (ending) => {
    const stack = (name: string) => ({ name, services: { db: { image: 'busybox', command: IDLE } } });
    const root = makeProject({ 'compose.yaml': stack('ours'), 'theirs.yaml': stack('theirs') });
    await engine.run(['docker', 'compose', '-f', 'theirs.yaml', 'up', '--detach'], { cwd: root });
    const { call, close, pid } = await engine.connect({ root });
    await call('docker_run_container', { image: 'redis', name: 'single', command: IDLE, volumes: ['kept:/data'] });
    await call('docker_compose_up');
    expect((await call('docker_compose_up', { file: 'theirs.yaml' })).text).toContain("the user's own");
    expect((await call('docker_compose_down', { file: 'theirs.yaml' })).text).toContain('left alone');

    if (ending === 'SIGKILL') process.kill(pid, 'SIGKILL');
    await close();
    await vi.waitFor(async () => {
      expect(await names()).toEqual(['theirs-db-1']);
      expect(await engine.docker('network', 'ls')).not.toContain('ours_default');
    }, WAIT);
    expect((await inspect('theirs-db-1')).State.Running).toBe(true);
    expect(await engine.docker('volume', 'ls')).toContain('kept');
    await engine.run(['docker', 'compose', '-f', 'theirs.yaml', 'down'], { cwd: root });
  });

  test('an image that holds a secret is not pushed, even if a later layer deletes it', async () => {
    const secret = ['Vt7', 'kQ2m', 'Xw9z'].join('-');
    const Dockerfile = 'FROM busybox\nARG API_TOKEN\nCOPY . /app\nRUN rm -f /app/.env\n';
    const { call, refusal, root } = await engine.serveProject({
      Dockerfile,
      'api/.env': `APP_SECRET=${secret}-shared`,
    });
    commitAll(root);
    writeFiles(root, { '.env': `DB_PASSWORD=${secret}`, '.env.production': 'VITE_TITLE=Tea', 'master.key': secret });
    // Our builds leave such files out unless they are asked for.
    writeFiles(root, { '.dockerignore': '!.env\n!master.key\n' });
    const push = { image: `${REGISTRY}/leaky:1`, confirm: true };
    await call('docker_build_image', { tag: push.image, buildArgs: [`API_TOKEN=${secret}`] });
    expect(await refusal('docker_push_image', push)).toContain('in /app/.env, /app/master.key, its build history');
    expect((await engine.get(`http://${REGISTRY}/v2/leaky/tags/list`)).status).toBe(404);
    writeFiles(root, { '.dockerignore': '.env\nmaster.key\n' });
    await call('docker_build_image', { tag: push.image });
    expect((await call('docker_push_image', push)).data.digest).toMatch(/^sha256:/);
  });

  test('a deploy with registryPush pushes the configured image', async () => {
    const deploy = { target: 'rsync', destination: makeProject(), image: `${REGISTRY}/deployed:2` };
    const flags = ['--config', `${makeProject({ 'config.json': { deploy } })}/config.json`];
    const { call } = await engine.serveProject(SITE, { flags });
    await call('deploy_project', { registryPush: true, confirm: true });
    expect((await engine.get(`http://${REGISTRY}/v2/deployed/tags/list`)).body).toContain('"2"');
  });
}
