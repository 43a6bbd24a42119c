import path from 'node:path';
import { camelCase, kebabCase } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { stemOf } from '../../workflows/generate/code/neighbours.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import type { UrlPath } from '../../workflows/generate/code/url-path.ts';
import { importLine } from '../../workflows/generate/components/conventions.ts';
import { takesBody, type Endpoint } from '../../workflows/generate/endpoint.ts';
import type { ServerDialect } from './dialect.ts';
import { fileLike, moduleStyle, resourceName, resourcePrefix } from './router-file.ts';
import { ServerRouter } from './server-router.ts';
import { anchorAround, anchorAt, firstAnchor, hostsFor, type Host } from './server-tree.ts';

const { posix } = path;

/** Adds an endpoint to one Express or Fastify server. Each way gives false where it does not apply. */
class Wiring {
  constructor(
    private readonly draft: Draft,
    private readonly dialect: ServerDialect,
    private readonly endpoint: Endpoint,
  ) {}

  handlers(receiver: string, route: UrlPath): string {
    const { dialect, draft, endpoint } = this;
    const [written, hasParams] = [dialect.pathOf(route, draft), route.parameters.length > 0];
    return paragraphs(...endpoint.methods.map((method) => dialect.handler(receiver, method, written, hasParams)));
  }

  /** `hosts` are the routers that could take it, the nearest first. */
  add(hosts: Host[]): boolean {
    return hosts.some((host) => {
      const prefix = resourcePrefix(host.rest);
      const hasResource = host.router.endpoints.some((other) => host.rest.shared(other.path) >= prefix.length);
      const wantsFile = prefix.length > 0 && !hasResource;
      const addsFile = (): boolean => hosts.some((outer) => this.autoloaded(outer)) || this.mounted(host, prefix);
      return (wantsFile && addsFile()) || this.inline(host);
    });
  }

  /** Handlers among the router's own, before any that would take their requests. */
  private inline({ router, rest }: Host): boolean {
    const hiding = router.endpoints.find((other) => rest.isHiddenBy(other.path) && other.path !== rest.text);
    const others = [...router.mounts, ...router.endpoints].map(({ site }) => anchorAt(site));
    const anchor = hiding ? anchorAt(hiding.site, 'before') : (others.findLast(Boolean) ?? firstAnchor(router));
    if (!anchor) return false;
    this.draft
      .edit(anchor.source)
      .place(anchor.side, anchor.statement, this.handlers(anchor.receiver, rest), { apart: true });
    return true;
  }

  /** A router in a file of its own, mounted after the last that has one. */
  private mounted({ router, rest }: Host, prefix: string[]): boolean {
    const { draft, dialect } = this;
    const siblings = router.mounts.flatMap((mount) => {
      const [anchor, example] = [anchorAt(mount.site) ?? anchorAround(router, mount.site), mount.router.endpoints[0]];
      return anchor && example && example.site.source !== anchor.source ? { ...mount, anchor, example } : [];
    });
    const sibling = siblings.at(-1);
    if (!sibling) return false;
    const { anchor, example } = sibling;
    const resource = resourceName(prefix);
    const file = fileLike(example.site.source.path.relative, resource);
    const edit = draft.edit(anchor.source);
    const style = moduleStyle(example.site.source, edit.freeName(camelCase(resource) + dialect.suffix));
    const mountPath = siblings.every((other) => other.prefix === '') ? '' : `/${prefix.join('/')}`;
    draft.add(
      file,
      dialect.module((receiver) => this.handlers(receiver, rest.after(mountPath) ?? rest), style),
    );

    const { name, isDefault } = style;
    const specifier = draft.specifiers.of(file, anchor.source.path.relative);
    const required = `const ${isDefault ? name : `{ ${name} }`} = require('${specifier}');`;
    edit.addImport(
      specifier,
      moduleStyle(anchor.source, name).isCommonJs ? required : importLine(name, specifier, isDefault),
    );
    edit.place(
      'after',
      anchor.statement,
      (anchor.isAwaited ? 'await ' : '') + dialect.mount(anchor.receiver, mountPath, name),
    );
    return true;
  }

  /** A plugin in the folder that `@fastify/autoload` takes routes from. */
  private autoloaded({ router, rest }: Host): boolean {
    const { draft, dialect } = this;
    const loader = router.autoloaded.find(({ folder }) => /routes?|api|controllers/i.test(posix.basename(folder)));
    const route = loader && rest.after(loader.prefix);
    const root = loader && draft.pkg.workspace.find(loader.folder, draft.pkg.dir)?.relative;
    const prefix = route ? resourcePrefix(route) : [];
    if (!loader || !route || !root || prefix.length === 0) return false;
    const folder = loader.namesPrefixes ? posix.join(root, ...prefix) : `${root}/${prefix.join('-')}`;
    const name = camelCase(resourceName(prefix)) + dialect.suffix;
    const own = loader.namesPrefixes ? (route.after(prefix.join('/')) ?? route) : route;
    // Of a folder with an index, no other file is loaded.
    const stems = draft.neighbours.files.filter((file) => posix.dirname(file) === folder).map(stemOf);
    if (stems.includes('index')) return false;
    const stem = stems.length > 0 ? kebabCase(own.name) : 'index';
    const style = { ...moduleStyle(loader.site.source, name), isDefault: true };
    const file = `${folder}/${stem}${posix.extname(loader.site.source.path.relative)}`;
    draft.add(
      file,
      dialect.module((receiver) => this.handlers(receiver, own), style),
    );
    return true;
  }
}

export async function planNodeApiRoute(dialect: ServerDialect, draft: Draft, endpoint: Endpoint): Promise<string> {
  const { path: route, methods } = endpoint;
  const { routes, servers = [] } = await draft.routes(dialect.reader);
  route.assertFree(routes, methods);
  const wiring = new Wiring(draft, dialect, endpoint);
  if (
    !wiring.add(
      hostsFor(
        servers.filter((server) => server instanceof ServerRouter),
        route,
      ),
    )
  ) {
    const problem = `No statement was found that registers routes on the ${dialect.reader.name} server.`;
    throw draft.notUnderstood(problem, wiring.handlers('app', route));
  }
  const note = methods.some(takesBody) && dialect.bodyNote?.(draft);
  if (note) draft.notes.push(note);
  return route.text;
}
