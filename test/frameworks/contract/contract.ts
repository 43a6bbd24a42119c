import { rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FRAMEWORKS } from '../../../src/frameworks/index.ts';
import { AGENT_ENV, connect, type Server } from '../../support/client.ts';
import { edit, freePort, placeOf, type Files } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectBugTold, expectBuildErrors } from '../../support/replies.ts';

/**
 * An app by which a framework joins the contract. Each ability names the file that has its part; one that the framework
 * does not offer is left out. In every app, `/` works.
 */
export interface ContractApp {
  /** The name of its definition, and of any others that the app shows to work. */
  frameworks: string[];
  installed(): Promise<string>;
  env?(): Promise<Record<string, string>>;
  files: Files;
  /** Files of the installed app that it does without. */
  without?: string[];
  /** How many it starts, if not one. */
  servers?: number;
  /** `METHOD /path`, with its file. No other route may have a file of the app. */
  routes: Record<string, string>;
  /** The button "Throw" at `/` throws `handler broke`. */
  handler?: string;
  /** `/api/broken` throws `endpoint broke`. */
  endpoint?: string;
  /** The page `/report` throws `loader broke` on the server. */
  loader?: string;
  /** The button "Save" at `/` calls a function on the server, which throws `action broke`. */
  action?: string;
  /** Each holds `sound = 1`. In these the build check finds a syntax error, with no page open. */
  built?: string[];
  /** It holds the same, and the request for that path meets a syntax error there. */
  loaded?: [file: string, path: string];
  /** The checker, a file, text in it, and what to put there for a type error. */
  types?: [checker: string, file: string, good: string, bad: string];
  /** It holds the `<h1>` of `/`. */
  element?: string;
}

const START_MS = 300_000;

/** The one case of a test, if the app has that part. */
const offered = <Part>(part: Part | undefined): [Part][] => (part ? [[part]] : []);

export function keepsContract(app: ContractApp) {
  describe(`${app.frameworks[0]}`, () => {
    let root: string;
    let server: Server;

    beforeAll(async () => {
      root = copyOf(await app.installed(), app.files);
      for (const name of app.without ?? []) rmSync(path.join(root, name));
      server = await connect({ root, env: { ...AGENT_ENV, ...(await app.env?.()) } });
    });
    afterAll(() => server?.close());

    const breakSyntax = (file: string) => {
      const repair = edit(root, file, 'sound = 1', 'sound = = 1');
      onTestFinished(repair);
      return { repair, place: placeOf(root, file, 'sound = = 1') };
    };

    test('is detected, in a supported version', async () => {
      const { text, data } = await server.call('detect_framework');
      expect(text).not.toContain('supported versions');
      expect(data.packages[0].stacks).not.toContain('static');
      expect(data.packages[0].stacks).toEqual(expect.arrayContaining(listedAmong(app.frameworks)));
    });

    test('has its routes listed, each with its file', async () => {
      const { text, data } = await server.call('route_map');
      const own = data.routes.filter(({ file }) => file in app.files || Object.values(app.routes).includes(file));
      const found = own.map((route) => [`${route.methods.join('|')} ${route.path}`, route.file]);
      expect(Object.fromEntries(found), text).toEqual(app.routes);
      expect(data.unread ?? []).toEqual([]);
    });

    test('starts, and its first page has no errors', async () => {
      const { data } = await server.call('start_dev_server', { port: await freePort(), timeoutMs: START_MS });
      expect(data.services).toHaveLength(app.servers ?? 1);
      // Vite reloads a page once it has bundled the dependencies that the first visit brought up.
      const open = async () => (await server.call('browser_navigate', { url: '/' })).text;
      await expect.poll(open, { timeout: START_MS / 2, interval: 500 }).toMatch(/^200 .*, no errors/m);
      expect((await server.call('get_errors')).text).toMatch(/^No current errors/);
    });

    test.each(offered(app.element))('leads from an element to its line', async (element) => {
      const { text } = await server.call('browser_inspect_dom', { selector: 'h1' });
      expect(text).toContain(placeOf(root, element, '<h1'));
    });

    test.each(offered(app.handler))('tells a handler’s exception once, at its line', (handler) =>
      expectBugTold(server, root, ['', '/', 'Throw', 'handler broke', handler, 'handler broke']),
    );

    test.each(offered(app.endpoint))(
      'tells an endpoint’s exception once, at its line, joined to its request by id',
      async (endpoint) => {
        const { text, data } = await server.call('http_request', { url: '/api/broken' });
        expect(text).toContain('endpoint broke');
        expect(text.split(`${placeOf(root, endpoint, 'endpoint broke')}`), text).toHaveLength(2);
        expect(data.errors, text).toEqual([]);
        expect(data.headers['server-timing']).toContain('wdm;desc=');
        expect(data.failedRequests, text).toMatchObject([{ serverError: { joinedBy: 'id' } }]);
      },
    );

    test.each(offered(app.action))('tells a server function’s exception once, at its line', (action) =>
      expectBugTold(server, root, ['', '/', 'Save', 'action broke', action, 'action broke']),
    );

    test.each(offered(app.loader))('tells a loader’s exception once, at its line', (loader) =>
      expectBugTold(server, root, ['', '/report', '', 'loader broke', loader, 'loader broke']),
    );

    test.each(app.built ?? [])('tells a syntax error in %s at its line, until it is repaired', async (file) => {
      await server.call('browser_navigate', { url: '/' });
      const { repair, place } = breakSyntax(file);
      await expectBuildErrors(server).toMatchObject([{ file, line: Number(place.split(':')[1]) }]);
      const { text } = await server.call('browser_navigate', { url: '/' });
      expect(text).toContain(`BUILD BROKEN\n${place}`);
      repair();
      await expectBuildErrors(server).toEqual([]);
    });

    test.each(offered(app.loaded))('tells a syntax error at its line when a request meets it', async (loaded) => {
      const { place } = breakSyntax(loaded[0]);
      const told = async () =>
        (await server.attempt('http_request', { url: loaded[1] })).text + (await server.call('get_errors')).text;
      await expect.poll(told, { interval: 500 }).toContain(place);
    });

    test.each(offered(app.types))(
      'finds a type error with its own checker, which leaves nothing out',
      async (types) => {
        const [checker, file, good, bad] = types;
        await server.attempt('stop_process');
        // As in a fresh clone. Stopped just after an edit, Next also leaves its types there half written.
        rmSync(path.join(root, '.next'), { recursive: true, force: true });
        onTestFinished(edit(root, file, good, bad));
        const { text, data } = await server.call('run_project_checks', { checks: ['typecheck'] });
        const found = data.diagnostics.map((one) => `${one.source} ${one.file}:${one.line}`);
        expect(found, text).toEqual([`${checker} ${placeOf(root, file, bad)}`]);
        expect(text).toMatch(/^FAIL, 1 problem[^]*(?:assignable|does not exist)/);
        expect(text).not.toContain('not type-checked');
      },
    );
  });
}

function listedAmong(names: string[]) {
  return names.filter((name) => !FRAMEWORKS.find((framework) => framework.name === name).unlisted);
}
