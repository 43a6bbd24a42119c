import { itemsOf, Native, Struct, Unknown, type Site, type Value } from '../../source/syntax/evaluation/values.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import { locationOf, type Survey } from '../../workflows/routes/survey.ts';

const MAX_MOUNT_DEPTH = 20;

/** Express's and Fastify's patterns in our spelling: `/:id(\d+)` is `/:id`, and `/files{/*path}` is `/files/*path?`. */
function fromServerPath(path: string): string {
  return path.replace(/(:\w+)\((?:\\.|[^)])*\)/g, '$1').replace(/\{([^{}]*)\}/g, '$1?');
}

/** Stands in for an Express app or router, or a Fastify instance, and records what is registered on it. */
export class ServerRouter extends Struct {
  isMounted = false;
  readonly endpoints: { path: string; methods: string[]; site: Site }[] = [];
  readonly mounts: { prefix: string; router: ServerRouter; site: Site }[] = [];
  /** The folders that `@fastify/autoload` loads into it. */
  readonly autoloaded: { folder: string; prefix: string; namesPrefixes: boolean; site: Site }[] = [];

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
    for (const path of this.paths(paths, site)) this.endpoints.push({ path, methods, site });
  }

  mount(prefixes: string[], router: ServerRouter, site: Site): void {
    router.isMounted = true;
    for (const prefix of prefixes) this.mounts.push({ prefix, router, site });
  }

  /** Adds its routes, and those of all that is mounted on it, to the survey. */
  report(prefix = '', above: ServerRouter[] = []): void {
    if (above.includes(this) || above.length > MAX_MOUNT_DEPTH) return;
    if (above.length === 0) this.survey.servers.push(this);
    for (const { path, methods, site } of this.endpoints) {
      this.survey.add({
        path: joinPath(fromServerPath(joinPath(prefix, path))),
        kind: 'api',
        methods,
        ...locationOf(site),
      });
    }
    for (const mount of this.mounts) mount.router.report(joinPath(prefix, mount.prefix), [...above, this]);
  }
}
