import { sourceFiles } from '../../core/source-files.ts';
import { positionAt } from '../../core/text.ts';
import type { Package } from '../../project/package.ts';

interface Wanted {
  uri: string;
  methods: string[];
  name: string | null;
}

interface Place {
  file: string;
  line: number;
}

/** The verb, the path, and the rest of the statement. Volt and Livewire add verbs of their own. */
const DECLARATION =
  /\b(?:Route|Volt)::(?:\w+\([^()]*\)\s*->\s*)*(get|post|put|patch|delete|options|any|view|redirect|permanentRedirect|inertia|livewire|route)\(\s*(?:uri: *)?['"]\/?([^'"]*)['"](?=([^;]*))/g;
const METHODS = new Set(['POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']);

/** Gives a function that finds where a route is declared, for one whose handler is a package's, as that of Route::view is. */
export function declarationsIn(pkg: Package): (route: Wanted) => Place | undefined {
  const folder = pkg.workspace.find('routes', pkg.dir);
  const files = folder ? [...sourceFiles(pkg.workspace, folder)].filter((file) => file.endsWith('.php')) : [];
  const declared = files.flatMap((inside) => {
    const file = `routes/${inside}`;
    const source = (pkg.text(file) ?? '').replace(/^[ \t]*(?:\/\/|#).*/gm, '');
    return [...source.matchAll(DECLARATION)].map(({ 1: verb = '', 2: path = '', 3: rest = '', index }) => ({
      place: { file, line: positionAt(source, index).line },
      method: METHODS.has(verb.toUpperCase()) ? verb.toUpperCase() : 'GET',
      path: path.replace(/\/$/, ''),
      name: /->\s*name\(\s*['"]([^'"]+)/.exec(rest)?.[1],
    }));
  });

  return ({ uri, methods, name }) => {
    const able = declared.filter(({ method }) => methods.includes(method));
    const whole = uri.replace(/^\/$/, '');
    const exact = able.filter(({ path, place }) => (place.file === 'routes/api.php' ? `api/${path}` : path) === whole);
    // A group puts its own before the path and the name.
    const inGroup = able.filter(
      (one) => one.name && `.${name}`.endsWith(`.${one.name}`) && (!one.path || `/${whole}`.endsWith(`/${one.path}`)),
    );
    const found = exact.find((one) => inGroup.includes(one)) ?? (inGroup.length === 1 ? inGroup[0] : exact[0]);
    if (found) return found.place;
    const bootstrap = pkg.text('bootstrap/app.php') ?? '';
    const health = bootstrap.indexOf(`health: '/${uri}'`);
    return health < 0 ? undefined : { file: 'bootstrap/app.php', line: positionAt(bootstrap, health).line };
  };
}
