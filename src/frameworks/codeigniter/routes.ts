import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { clip, lines, positionAt } from '../../core/text.ts';
import type { FoundRoute, RouteReader } from '../../project/abilities/routes.ts';
import type { Package } from '../../project/package.ts';
import { compactOutput } from '../../project/php/output.ts';
import { phpCommand } from '../../project/php/php.ts';
import { assertPhp } from '../../servers/containers/php/place.ts';
import { shortName } from '../../source/syntax/php-source.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { assertInstalled } from '../php/framework-app.ts';
import { handlerPlace } from '../php/handler-place.ts';

const ROUTES_FILE = 'app/Config/Routes.php';
const MAX_TABLE_BYTES = 16 * 1024 * 1024;
/** A placeholder as spark prints it: a regular expression in brackets, which may hold one more level. */
const GROUP = /\((?:[^()]|\([^()]*\))*\)/g;

function declaration(pkg: Package, pattern: string): { file: string; line?: number } {
  const source = pkg.text(ROUTES_FILE) ?? '';
  const shape = (route: string): string => joinPath(route.replace(GROUP, '()'));
  const calls = [...source.matchAll(/->(?!group\b)\w+\(\s*(?:\[[^\]]*\],\s*)?['"]([^'"]*)['"]/g)];
  // Inside a group, only the end of the path is written out.
  const found =
    calls.find(([, route = '']) => shape(route) === shape(pattern)) ??
    calls.find(([, route = '']) => shape(pattern).endsWith(shape(route)));
  return { file: path.posix.join(pkg.dir.relative, ROUTES_FILE), line: found && positionAt(source, found.index).line };
}

function routeOf(pkg: Package, [verb = '', pattern = '', name = '', handler = '']: string[]): FoundRoute {
  const [, className, method = '', passed = ''] = /^([\w\\]+)::(\w+)(.*)$/.exec(handler) ?? [];
  const own = className === undefined ? undefined : handlerPlace(pkg, className, method);
  const order = passed.match(/\d+/g)?.map(Number) ?? [];
  let position = 0;
  const parameter = (group: string): string => {
    position++;
    const given = own?.parameters[order.indexOf(position)] ?? (position === 1 ? 'id' : `param${position}`);
    const takesRest = /^\(\.[*+]\)$/.test(group) && pattern.endsWith(group) && given !== 'id';
    return (takesRest ? '*' : ':') + given;
  };
  // Automatic routes show their arguments as `/..` and `[/..]`.
  const written = pattern.replace(/\[\/\.\.\.?\]/g, '/(x)?').replace(/\/\.\.(?=\/|$)/g, '/(x)');
  const route = joinPath(written.replace('{locale}', ':locale').replace(GROUP, parameter));
  const isAny = /^(?:\*|auto)$/i.test(verb);
  const httpMethod = isAny ? 'ALL' : verb.replace('(auto)', '');
  const isResource = /extends\s+ResourceController\b/.test(
    (own && pkg.text(path.posix.relative(pkg.dir.relative, own.file))) ?? '',
  );
  const isPage = (isAny || httpMethod === 'GET') && !isResource && !/^\/api(?:\/|$)/.test(route);
  const isMissing = className?.startsWith('\\App\\') && !own;
  return {
    path: route,
    methods: [httpMethod],
    kind: isPage ? 'page' : 'api',
    ...(own ? { file: own.file, line: own.line } : declaration(pkg, pattern)),
    name: /^(?:»|)$/.test(name) ? undefined : name,
    handler: className === undefined ? undefined : `${shortName(className)}::${method}`,
    note: isMissing ? 'its controller does not exist' : undefined,
  };
}

const codeigniterRoutes: RouteReader = {
  name: 'codeigniter',
  async read(pkg, { app, call }) {
    assertPhp(app, pkg);
    assertInstalled(pkg);
    const options = { captureBytes: MAX_TABLE_BYTES, unlisted: true, timeoutMs: 60_000 };
    const { ok, job, stdout } = await app.runner.run(phpCommand(pkg, ['spark', 'routes']), call, options);
    const table = stdout
      .toString()
      .split('\n')
      .filter((line) => line.startsWith('| '));
    if (!ok || table.length === 0) {
      throw new ToolError(
        lines(`spark routes failed (${job.state}):`, clip(compactOutput(pkg, job.output.lines()), 600)),
      );
    }
    const rows = table.slice(1).map((line) =>
      line
        .slice(2)
        .split(' | ')
        .map((cell) => cell.trim()),
    );
    const routes = rows.filter(([verb]) => verb !== 'CLI').map((row) => routeOf(pkg, row));
    // Spark has a row for each method.
    const merged = new Map<string, FoundRoute>();
    for (const route of routes) {
      const key = JSON.stringify({ ...route, methods: undefined });
      merged.set(key, { ...route, methods: [...(merged.get(key)?.methods ?? []), ...route.methods] });
    }
    return { routes: [...merged.values()] };
  },
};

export default [codeigniterRoutes];
