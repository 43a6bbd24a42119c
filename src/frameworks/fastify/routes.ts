import path from 'node:path';
import { SCRIPT_FILE } from '../../core/file-kinds.ts';
import type { RouteReader } from '../../project/abilities/routes.ts';
import {
  Closure,
  field,
  itemsOf,
  originOf,
  Struct,
  Unknown,
  type Site,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { HTTP_METHODS, siteOfKey, Survey } from '../../workflows/routes/survey.ts';
import { ServerRouter } from '../node/server-router.ts';

const VERBS = [...HTTP_METHODS, 'ALL'].map((method) => method.toLowerCase());
const CHAINING =
  'withTypeProvider addHook addSchema decorate decorateRequest decorateReply setErrorHandler setNotFoundHandler setValidatorCompiler setSerializerCompiler'.split(
    ' ',
  );
const INDEX_FILE = /(?:^|\/)index\.[cm]?[jt]s$/;
const NOT_LOADED = /(?:^|\/)\.|(?:^|\/)[_.]?auto_?hooks\.\w+$/i;
const APP_FILES = ['app', 'src/app'].flatMap((name) =>
  ['js', 'ts', 'mjs', 'cjs'].map((extension) => `${name}.${extension}`),
);

class Instance extends ServerRouter {
  constructor(
    site: Site,
    private readonly reading: Survey,
  ) {
    super(site, reading);
    this.define(CHAINING, () => {});
    this.define(VERBS, ([url], at, verb) => this.addEndpoint(url, [verb.toUpperCase()], at));
    this.define(['route'], ([options], at) => this.route(options, at));
    this.define(['register'], ([plugin, options], at) => this.register(plugin, options, at));
    this.define(['after', 'ready'], ([callback], at) => void reading.evaluator.call(callback, [], at));
  }

  register(given: Value, options: Value, site: Site, prefixes?: string[]): void {
    const plugin = field(given, 'default') ?? given;
    const origin = originOf(plugin);
    if (origin === '@fastify/autoload' || origin === 'fastify-autoload') return this.autoload(options, site);
    // fastify-plugin lifts a plugin out of its own context, and so out of its prefix.
    const wrapped = plugin instanceof Unknown && origin?.startsWith('fastify-plugin') ? plugin.clues.args : undefined;
    const run = wrapped?.[0] ?? plugin;
    if (!(run instanceof Closure)) {
      if (!origin) this.reading.cannotRead(site, 'the plugin is known only at run time');
      return;
    }
    const isShared = wrapped && field(wrapped[1], 'encapsulate') !== true;
    const context = isShared ? this : new Instance(site, this.reading);
    if (!isShared) this.mount(prefixes ?? this.paths(field(options, 'prefix') ?? '', site), context, site);
    this.reading.evaluator.call(run, [context, options ?? new Struct(site), new Unknown(site)], site);
  }

  private route(options: Value, site: Site): void {
    if (!(options instanceof Struct)) return this.reading.cannotRead(site, 'the route is known only at run time');
    const methods = itemsOf(options.get('method')).flatMap(
      (method) => this.reading.text(method, 'the method', site)?.toUpperCase() ?? [],
    );
    this.addEndpoint(options.get('url') ?? options.get('path'), methods, siteOfKey(options.site, 'url'));
  }

  /** As `@fastify/autoload` does: each folder is a prefix, and an index file stands for its whole folder. */
  private autoload(settings: Value, site: Site): void {
    const { reading } = this;
    const folder = reading.text(field(settings, 'dir'), 'the folder to load', site);
    if (folder === undefined) return;
    const unsupported = [
      'ignorePattern',
      'ignoreFilter',
      'matchFilter',
      'indexPattern',
      'scriptPattern',
      'maxDepth',
    ].find((key) => field(settings, key) !== undefined);
    const naming = field(settings, 'dirNameRoutePrefix');
    if (unsupported ?? naming instanceof Closure)
      reading.cannotRead(site, `${unsupported ?? 'dirNameRoutePrefix'} was not applied`);
    const options = field(settings, 'options');
    const base = reading.text(field(options, 'prefix'), 'the prefix', site) ?? '';
    this.autoloaded.push({ folder, prefix: base, namesPrefixes: naming === undefined || naming === true, site });
    const files = reading.filesUnder(folder).filter((file) => SCRIPT_FILE.test(file) && !NOT_LOADED.test(file));
    const indexed = new Set(files.filter((file) => INDEX_FILE.test(file)).map(path.posix.dirname));

    for (const file of files.filter((name) => INDEX_FILE.test(name) || !indexed.has(path.posix.dirname(name)))) {
      const source = reading.source(`${folder}/${file}`);
      if (!source) continue;
      const module = reading.evaluator.modules.exported(source);
      const plugin = field(module, 'default') ?? module;
      const setting = (name: string): Value => field(module, name) ?? field(plugin, name);
      const folders = naming === false ? [] : file.split('/').slice(0, -1);
      const named =
        field(settings, 'routeParams') === true
          ? folders.map((name) => name.replaceAll('__', ':').replace(/^_/, ':'))
          : folders;
      const [own, override] = [
        setting('autoPrefix') ?? field(setting('autoConfig'), 'prefix'),
        setting('prefixOverride'),
      ];
      const prefix =
        typeof override === 'string' ? override : joinPath(base, ...(typeof own === 'string' ? [own] : named));
      if (setting('autoload') === false) continue;
      if (plugin instanceof Closure || originOf(plugin)) this.register(plugin, options, site, [prefix]);
      else {
        const context = new Instance(site, reading);
        this.mount([prefix], context, site);
        for (const route of itemsOf(plugin).filter((item) => field(item, 'method'))) context.route(route, site);
      }
    }
  }
}

export const fastifyRoutes: RouteReader = {
  name: 'fastify',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const servers: Instance[] = [];
      const start = (site: Site): Instance => {
        const server = new Instance(site, survey);
        servers.push(server);
        return server;
      };
      survey.library = (origin, _args, site) => (/^fastify(?:\.fastify)?$/.test(origin) ? start(site) : undefined);
      for (const source of survey.scriptsMatching(/['"]fastify['"]|\.(?:register|listen)\(/))
        survey.evaluator.modules.scopeOf(source);
      for (const { source, node } of survey.callSites(/^fastify$/, /^(?:fastify|)$/))
        survey.evaluator.reach(source, node);

      // Under fastify-cli, the app is a plugin and the server is the CLI's.
      const app = servers.length === 0 ? survey.source(pkg.first(...APP_FILES) ?? '') : undefined;
      const site = app && { source: app, node: app.program };
      if (site) start(site).register(survey.evaluator.modules.exported(site.source, 'default'), undefined, site);
      if (servers.length === 0) survey.remark(`${pkg.dir.relative}: no code that makes a Fastify server was found`);
      for (const server of servers) server.report();
    }),
};

export default [fastifyRoutes];
