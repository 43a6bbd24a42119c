import type { Route } from '../../project/abilities/routes.ts';
import { decodedPath, routeFinder } from '../routes/route-pattern.ts';
import { DOUBTS, type Judge } from './evidence/judge.ts';
import type { PageLink } from './evidence/link.ts';

export interface Stop {
  /** Below the app's address: `/posts/1`. */
  path: string;
  /** The page that links to it, if that is how it was found. */
  linkedFrom?: string;
}

export interface Skipped {
  path: string;
  reason: string;
  /** It was left alone in case it does more than show a page. Naming it in `paths` opens it. */
  inDoubt?: true;
}

const MAX_PAGES = 200;
/** Links that no route explains can go on for ever, as in a calendar. */
const MAX_UNKNOWN_LINKS = 40;
const SAMPLES_PER_ROUTE = 2;
const MAX_SKIPPED = 500;
const MAX_CANDIDATES = 5000;
const LINKS_KEPT = 20;

const FILE = /^[^?]*\.(?!html?(?:\?|$)|php(?:\?|$))[a-z][a-z\d]{1,4}(?:\?|$)/i;
/** Where one script serves every page, these name the page. */
const PAGE_KEY = /^(?:page|action|view|route)$/;

const withoutSlash = (path: string): string => path.replace(/(?<=.)\/(?=\?|$)/, '');
const keyOf = (path: string): string => decodedPath(withoutSlash(path));
const isCatchAll = ({ path }: Route): boolean => /^\/(?:#\/)?\*[^/]*$/.test(path);

/** The route's path with its optional parameters left out. Undefined if it needs a value. */
function plainPathOf(route: Route): string | undefined {
  const path = route.path.replace(/\/[:*][^/]*\?(?=\/|$)/g, '') || '/';
  return /[:*]/.test(path) || isCatchAll(route) ? undefined : path;
}

/** What addresses have in common that show the same kind of page. */
function kindOf(path: string, route: Route | undefined): string {
  const [pathname = '', search] = decodedPath(path).split('?');
  const query = [...new URLSearchParams(search)].map(([key, value]) => (PAGE_KEY.test(key) ? `${key}=${value}` : key));
  const numberless = (text: string): string => text.replace(/\d+/g, '0');
  return [route?.path ?? numberless(withoutSlash(pathname)), ...query.toSorted().map(numberless)].join('?');
}

interface Candidate {
  stop: Stop;
  route?: Route;
  links: PageLink[];
  state: 'waiting' | 'doubted' | 'settled';
}

/**
 * Decides which pages a sweep opens: every route that needs no parameter, and a few links for each that does. An
 * address is judged when its turn comes, and again if more links to it are found.
 */
export class Itinerary {
  private readonly candidates = new Map<string, Candidate>();
  private readonly refused = new Map<Candidate, Skipped>();
  private readonly samples = new Map<string, number>();
  private readonly routeAt: ReturnType<typeof routeFinder>;
  private unknownLinks = 0;
  private taken = 0;

  /** With `paths`, those alone are visited, unjudged. */
  constructor(
    private readonly routes: Route[],
    private readonly plan: { judge: Judge } | { paths: string[] },
  ) {
    this.routeAt = routeFinder(routes.filter((route) => !isCatchAll(route)));
    const plain = routes.filter(({ kind }) => kind === 'page').flatMap((route) => plainPathOf(route) ?? []);
    for (const path of 'paths' in plan ? plan.paths : plain.length > 0 ? plain : ['/']) this.add({ path });
  }

  get isAskedFor(): boolean {
    return 'paths' in this.plan;
  }

  /** At most this many will be opened, of those known so far. */
  get length(): number {
    return this.taken + this.waiting().length;
  }

  /** More may be added after it has given undefined. */
  next(): Stop | undefined {
    const { plan } = this;
    // Those that only their names speak for come last, when most links to them have been seen.
    const rank = ({ route, stop }: Candidate): number =>
      Number('judge' in plan && stop.path !== '/' && !plan.judge.isProven(route));
    for (const candidate of this.waiting().toSorted((a, b) => rank(a) - rank(b))) {
      if (this.admit(candidate)) return candidate.stop;
    }
    return undefined;
  }

  addLinks(links: (PageLink & { path: string })[], linkedFrom: string): void {
    for (const link of this.isAskedFor ? [] : links) {
      const { path } = link;
      if ('download' in link.attributes || (FILE.test(path) && this.routeAt(path)?.kind !== 'page')) continue;
      const candidate = this.add({ path, linkedFrom });
      if (!candidate || candidate.links.length >= LINKS_KEPT) continue;
      candidate.links.push(link);
      if (candidate.state === 'doubted') candidate.state = 'waiting';
    }
  }

  /** Whether a page may lead on to this path by itself. */
  mayFollow(path: string): boolean {
    if ('paths' in this.plan) return true;
    const { judge } = this.plan;
    const route = this.routeAt(path);
    const links = this.candidates.get(keyOf(path))?.links ?? [];
    return judge.doubtAbout(path, route, links) !== DOUBTS.link && !judge.doubtAboutRedirect(path, route);
  }

  /** What was not opened, once the sweep is over. */
  skipped(): Skipped[] {
    const linked = new Set([...this.candidates.values()].map(({ route }) => route?.path));
    const unsampled = this.routes.filter(
      (route) => route.kind === 'page' && !isCatchAll(route) && !plainPathOf(route) && !linked.has(route.path),
    );
    const paths = new Set(unsampled.map(({ path }) => path));
    const refused = [...this.refused.values()].slice(0, MAX_SKIPPED);
    return [...refused, ...[...paths].map((path) => ({ path, reason: 'no link to one was found' }))];
  }

  private waiting(): Candidate[] {
    return [...this.candidates.values()].filter(({ state }) => state === 'waiting');
  }

  private add(stop: Stop): Candidate | undefined {
    const key = keyOf(stop.path);
    if (!this.candidates.has(key) && this.candidates.size < MAX_CANDIDATES)
      this.candidates.set(key, { stop, route: this.routeAt(stop.path), links: [], state: 'waiting' });
    return this.candidates.get(key);
  }

  private admit(candidate: Candidate): boolean {
    const { stop, route, links } = candidate;
    const { path, linkedFrom } = stop;
    const doubt = 'judge' in this.plan ? this.plan.judge.doubtAbout(path, route, links) : undefined;
    candidate.state = doubt ? 'doubted' : 'settled';
    this.refused.delete(candidate);
    if (doubt) return this.refuse(candidate, { path, reason: doubt, inDoubt: true });
    if (linkedFrom) {
      const kind = kindOf(path, route);
      const sampled = this.samples.get(kind) ?? 0;
      if (sampled >= SAMPLES_PER_ROUTE) return false;
      this.samples.set(kind, sampled + 1);
      if (!route && ++this.unknownLinks > MAX_UNKNOWN_LINKS)
        return this.refuse(candidate, { path, reason: 'over the limit of links to follow' });
    }
    if (this.taken >= MAX_PAGES)
      return this.refuse(candidate, { path, reason: `over the limit of ${MAX_PAGES} pages` });
    this.taken += 1;
    return true;
  }

  private refuse(candidate: Candidate, skipped: Skipped): false {
    this.refused.set(candidate, skipped);
    return false;
  }
}
