import type { RouteReader } from '../../project/abilities/routes.ts';
import { decoratorsOf, type LibraryDecorator } from '../../source/syntax/decorators.ts';
import {
  Closure,
  field,
  itemsOf,
  originOf,
  Struct,
  type Site,
  type Value,
} from '../../source/syntax/evaluation/values.ts';
import { findAll, keyOf } from '../../source/syntax/walk.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { HTTP_METHODS, locationOf, Survey } from '../../workflows/routes/survey.ts';

const COMMON = '@nestjs/common';
const METHODS = [...HTTP_METHODS, 'ALL', 'SEARCH'];

/** What `main.ts` tells the app about its paths. */
interface Setup {
  prefix: string;
  unprefixed: string[];
  /** `METHOD /path` of the routes so far. Modules that are loaded on a condition may each have the same. */
  taken: Set<string>;
  /** Set where a version is a part of the path. */
  versioning?: { prefix: string; usual: Value };
}

function argumentsTo(survey: Survey, method: string): Value[] | undefined {
  for (const source of survey.scriptsMatching(new RegExp(String.raw`\.${method}\(`))) {
    const call = findAll(source.program, 'CallExpression').find(({ callee }) => keyOf(callee) === method);
    if (call) return call.arguments.map((node) => survey.evaluator.valueAt({ source, node }));
  }
  return undefined;
}

function setupOf(survey: Survey): Setup {
  const [prefix, options] = argumentsTo(survey, 'setGlobalPrefix') ?? [];
  const excluded = itemsOf(field(options, 'exclude')).map((one) => field(one, 'path') ?? one);
  const versioning = argumentsTo(survey, 'enableVersioning');
  const [type, before = 'v', usual] = ['type', 'prefix', 'defaultVersion'].map((key) => field(versioning?.[0], key));
  const isInPath = versioning && (type === undefined || originOf(type)?.endsWith('.URI'));
  return {
    prefix: survey.text(prefix, 'the global prefix') ?? (prefix === undefined ? '' : ':globalPrefix'),
    unprefixed: excluded.flatMap((one) => (typeof one === 'string' ? joinPath(one) : [])),
    taken: new Set(),
    versioning: isInPath ? { prefix: typeof before === 'string' ? before : '', usual } : undefined,
  };
}

/** The paths that `RouterModule.register` puts before whole modules. */
function modulePrefixes(routes: Value, parent: string, found: Map<Value, string>): void {
  for (const route of itemsOf(routes)) {
    if (route instanceof Closure) found.set(route, parent);
    else if (route instanceof Struct) {
      const own = route.get('path');
      const path = joinPath(parent, typeof own === 'string' ? own : '');
      found.set(route.get('module'), path);
      if (path.length < 2000) modulePrefixes(route.get('children'), path, found);
    }
  }
}

/** Each controller that a module lists, and the path of that module. */
function controllersOf(survey: Survey): Map<Closure, string> {
  const prefixes = new Map<Value, string>();
  for (const { args } of survey.callsTo(/^@nestjs\/core$/, /^RouterModule\.register$/))
    modulePrefixes(args[0], '', prefixes);
  const controllers = new Map<Closure, string>();
  for (const source of survey.scriptsMatching(/\bcontrollers\b/)) {
    // A dynamic module lists them in what a static method returns.
    for (const owner of findAll(source.program, 'ClassDeclaration')) {
      const prefix = [...prefixes].find(([module]) => module instanceof Closure && module.node === owner)?.[1] ?? '';
      const lists = findAll(owner, 'ObjectExpression').flatMap(({ properties }) =>
        properties.flatMap((one) => (one.type === 'Property' && keyOf(one) === 'controllers' ? one.value : [])),
      );
      for (const node of lists) {
        for (const listed of itemsOf(survey.evaluator.valueAt({ source, node }))) {
          if (listed instanceof Closure) controllers.set(listed, prefix);
          else survey.cannotRead({ source, node }, 'a controller is known only at run time');
        }
      }
    }
  }
  return controllers;
}

function pathsIn(survey: Survey, value: Value, site: Site): string[] {
  return value === undefined ? [''] : itemsOf(value).flatMap((item) => survey.text(item, 'the path', site) ?? []);
}

function versionPaths({ versioning }: Setup, version: Value): string[] {
  const versions = itemsOf(version ?? versioning?.usual);
  if (!versioning || versions.length === 0) return [''];
  return versions.map((one) => (typeof one === 'string' ? versioning.prefix + one : ''));
}

function addController(survey: Survey, setup: Setup, { node, site: { source } }: Closure, modulePath: string): void {
  const decorators = (of: Site['node']): LibraryDecorator[] => decoratorsOf(survey.evaluator, source, of, COMMON);
  const controller = decorators(node).find(({ name }) => name === 'Controller');
  if (!controller)
    return survey.cannotRead({ source, node }, 'its decorator is not Nest’s own, so its routes are not listed');
  const [options] = controller.args;
  const bases = pathsIn(survey, options instanceof Struct ? options.get('path') : options, controller.site);
  if ('superClass' in node && node.superClass)
    survey.cannotRead({ source, node: node.superClass }, 'inherited routes are not listed');
  for (const member of findAll(node, 'MethodDefinition')) {
    const all = decorators(member);
    const version = all.find(({ name }) => name === 'Version')?.args[0] ?? field(options, 'version');
    for (const { name, args, site } of all) {
      const method = name === 'Sse' ? 'GET' : name.toUpperCase();
      if (!METHODS.includes(method)) continue;
      const own = bases.flatMap((base) =>
        pathsIn(survey, args[0], site).map((path) => joinPath(modulePath, base, path)),
      );
      for (const path of own) {
        for (const versioned of versionPaths(setup, version)) {
          const prefix = setup.unprefixed.includes(path) ? '' : setup.prefix;
          const whole = joinPath(prefix, versioned, path.replace(/\{([^{}]*)\}/g, '$1?'));
          const key = `${method} ${whole}`;
          if (setup.taken.has(key)) survey.cannotRead(site, `which controller serves ${key} is known only at run time`);
          setup.taken.add(key);
          survey.add({
            path: whole,
            methods: [method],
            kind: all.some((one) => one.name === 'Render') ? 'page' : 'api',
            ...locationOf(site),
            handler: `${'id' in node ? node.id?.name : ''}.${keyOf(member)}`,
          });
        }
      }
    }
  }
}

const nestRoutes: RouteReader = {
  name: 'nest',
  read: (pkg) =>
    Survey.of(pkg, (survey) => {
      const setup = setupOf(survey);
      for (const [controller, path] of controllersOf(survey)) addController(survey, setup, controller, path);
    }),
};

export default [nestRoutes];
