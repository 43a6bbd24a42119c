import { itemsOf, Native, Struct, Unknown, type Site, type Value } from '../syntax/evaluation/values.ts';
import { joinPath } from './route-path.ts';
import type { FoundRoute } from './route.ts';
import { locationOf, type Survey } from './survey.ts';

const MAX_MOUNT_DEPTH = 20;

/** Express's and Fastify's patterns in our spelling: `/:id(\d+)` is `/:id`, and `/files{/*path}` is `/files/*path?`. */
function fromServerPath(path: string): string {
  return path.replace(/(:\w+)\((?:\\.|[^)])*\)/g, '$1').replace(/\{([^{}]*)\}/g, '$1?');
}

/** Stands in for an Express app or router, or a Fastify instance, and records what is registered on it. */
export class ServerRouter extends Struct {
  isMounted = false;
  private readonly endpoints: Omit<FoundRoute, 'kind'>[] = [];
  private readonly mounts: { prefix: string; router: ServerRouter }[] = [];

  constructor(
    site: Site,
    private readonly survey: Survey,
  ) {
    super(site);
    this.rest = new Unknown(site);
  }

  get isEmpty(): boolean {
    return this.endpoints.length === 0;
  }

  /** Gives it methods, which return the router itself unless they return something else. */
  define(names: string[], run: (args: Value[], site: Site, name: string) => Value | void): void {
    for (const name of names)
      this.props.set(name, new Native(this.site, (args, site) => run(args, site, name) ?? this));
  }

  /** The paths in an argument. One that is not known is reported. */
  paths(value: Value, site: Site): string[] {
    const items = value instanceof Unknown && value.clues.fallback !== undefined ? [value] : itemsOf(value);
    return items.flatMap((item) => {
      const isPattern = item instanceof Unknown && 'regex' in item.site.node;
      if (isPattern) this.survey.cannotRead(site, 'the path is a regular expression');
      return isPattern ? [] : (this.survey.text(item, 'the path', site) ?? []);
    });
  }

  addEndpoint(paths: Value, methods: string[], site: Site): void {
    for (const path of this.paths(paths, site)) this.endpoints.push({ path, methods, ...locationOf(site) });
  }

  mount(prefixes: string[], router: ServerRouter): void {
    router.isMounted = true;
    for (const prefix of prefixes) this.mounts.push({ prefix, router });
  }

  /** Adds its routes, and those of all that is mounted on it, to the survey. */
  report(prefix = '', above: ServerRouter[] = []): void {
    if (above.includes(this) || above.length > MAX_MOUNT_DEPTH) return;
    for (const { path, ...endpoint } of this.endpoints) {
      this.survey.add({ path: joinPath(fromServerPath(joinPath(prefix, path))), kind: 'api', ...endpoint });
    }
    for (const mount of this.mounts) mount.router.report(joinPath(prefix, mount.prefix), [...above, this]);
  }
}
