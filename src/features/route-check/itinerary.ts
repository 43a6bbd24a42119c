import { decodedPath, routeFinder } from '../routes/route-pattern.ts';
import type { Route } from '../routes/route.ts';

export interface Stop {
  /** Below the app's address: `/posts/1`. */
  path: string;
  /** The page that links to it, if that is how it was found. */
  linkedFrom?: string;
}

export interface Skipped {
  path: string;
  reason: string;
}

const MAX_PAGES = 200;
/** Links that no route explains can go on for ever, as in a calendar. */
const MAX_UNKNOWN_LINKS = 40;
const SAMPLES_PER_ROUTE = 2;
const MAX_SKIPPED = 500;

const ACTS = /\/(?:(?:log|sign)[-_]?(?:out|off)|delete|destroy|remove|unsubscribe|revoke|impersonate)(?:[/.?]|$)/i;
const ACTS_BY_QUERY = /[?&](?:\w+=)?(?:log_?out|sign_?out|delete|remove)(?:[=&]|$)/i;
const DOWNLOADS = /\/(?:download|export)(?:[/?]|$)|\.(?!html?(?:\?|$)|php(?:\?|$))[a-z][a-z\d]{1,4}(?:\?|$)/i;

const withoutSlash = (path: string): string => path.replace(/(?<=.)\/(?=\?|$)/, '');
const isCatchAll = ({ path }: Route): boolean => /^\/(?:#\/)?\*[^/]*$/.test(path);

/** The route's path with its optional parameters left out. Undefined if it needs a value. */
function plainPathOf(route: Route): string | undefined {
  const path = route.path.replace(/\/[:*][^/]*\?(?=\/|$)/g, '') || '/';
  return /[:*]/.test(path) || isCatchAll(route) ? undefined : path;
}

/** Decides which pages a sweep opens: every route that needs no parameter, and a few links for each that does. */
export class Itinerary {
  private readonly stops: Stop[] = [];
  private readonly seen = new Set<string>();
  private readonly refused: Skipped[] = [];
  private readonly samples = new Map<string, number>();
  private readonly routeAt: ReturnType<typeof routeFinder>;
  private unknownLinks = 0;
  private taken = 0;

  /** With `paths`, those alone are visited. */
  constructor(
    private readonly routes: Route[],
    private readonly paths?: string[],
  ) {
    this.routeAt = routeFinder(routes.filter((route) => !isCatchAll(route)));
    const plain = routes.filter(({ kind }) => kind === 'page').flatMap((route) => plainPathOf(route) ?? []);
    for (const path of paths ?? (plain.length > 0 ? plain : ['/'])) this.add({ path });
  }

  get length(): number {
    return this.stops.length;
  }

  /** More may be added after it has given undefined. */
  next(): Stop | undefined {
    return this.taken < this.stops.length ? this.stops[this.taken++] : undefined;
  }

  addLinks(links: string[], linkedFrom: string): void {
    for (const path of this.paths ? [] : links) {
      if (this.seen.has(decodedPath(withoutSlash(path)))) continue;
      const pathname = decodedPath(path.replace(/\?.*/s, ''));
      const route = this.routeAt(path);
      if (route && (route.kind === 'api' || route.params.length === 0)) continue;
      if (!route && (DOWNLOADS.test(path) || this.seen.has(withoutSlash(pathname)))) continue;

      const kind = route?.path ?? pathname.replace(/\d+/g, '0');
      const taken = this.samples.get(kind) ?? 0;
      if (taken >= SAMPLES_PER_ROUTE) continue;
      if (!route && ++this.unknownLinks > MAX_UNKNOWN_LINKS) this.skip(path, 'over the limit of links to follow');
      else this.add({ path, linkedFrom });
      this.samples.set(kind, taken + 1);
    }
  }

  /** What was not opened, once the sweep is over. */
  skipped(): Skipped[] {
    const unsampled = this.routes.filter(
      (route) => route.kind === 'page' && !isCatchAll(route) && !plainPathOf(route) && !this.samples.has(route.path),
    );
    const paths = new Set(unsampled.map(({ path }) => path));
    return [...this.refused, ...[...paths].map((path) => ({ path, reason: 'no link to one was found' }))];
  }

  private add(stop: Stop): void {
    const { path } = stop;
    const key = decodedPath(withoutSlash(path));
    if (this.seen.has(key)) return;
    this.seen.add(key);
    const isAskedFor = this.paths !== undefined;
    if (!isAskedFor && (ACTS.test(path) || ACTS_BY_QUERY.test(path))) this.skip(path, 'may log out or change data');
    else if (!isAskedFor && /\/(?:download|export)\/?(?:\?|$)/.test(path)) this.skip(path, 'may be a download');
    else if (this.stops.length >= MAX_PAGES) this.skip(path, `over the limit of ${MAX_PAGES} pages`);
    else this.stops.push(stop);
  }

  private skip(path: string, reason: string): void {
    if (this.refused.length < MAX_SKIPPED) this.refused.push({ path, reason });
  }
}
