import { quietly } from '../../core/errors.ts';
import type { Route } from '../../project/abilities/routes.ts';

function patternOf({ path }: Route): RegExp {
  const segments = path.split('/').filter(Boolean);
  const parts = segments.map((segment) => {
    const literal = segment.replace(/\?$/, '').replace(/[.+^${}()|[\]\\?]/g, '\\$&');
    const part = `/${literal.replace(/\*\w*/g, '.+').replace(/:\w+/g, '[^/]+')}`;
    return segment.endsWith('?') ? `(?:${part})?` : part;
  });
  return new RegExp(`^${parts.join('')}/?$`);
}

export function decodedPath(path: string): string {
  return quietly(() => decodeURI(path)) ?? path;
}

/** Gives a function that finds the route which answers a path: the most particular one, with that method if any has it. */
export function routeFinder(routes: Route[]): (path: string, method?: string) => Route | undefined {
  const patterns = routes
    .toSorted(
      (a, b) => Number(a.path.includes('*')) - Number(b.path.includes('*')) || a.params.length - b.params.length,
    )
    .map((route) => ({ route, pattern: patternOf(route) }));
  return (path, method = 'GET') => {
    const pathname = decodedPath(path.replace(/\?.*/s, ''));
    const matching = patterns.filter(({ pattern }) => pattern.test(pathname)).map(({ route }) => route);
    return matching.find(({ methods }) => methods.includes(method) || methods.includes('ALL')) ?? matching[0];
  };
}
