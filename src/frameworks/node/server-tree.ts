import type { Node } from 'oxc-parser';
import type { Site } from '../../source/syntax/evaluation/values.ts';
import type { SourceFile } from '../../source/syntax/source-file.ts';
import { ancestorsOf, isFunction, keyOf, nameOf } from '../../source/syntax/walk.ts';
import type { Side } from '../../workflows/generate/code/source-edit.ts';
import type { UrlPath } from '../../workflows/generate/code/url-path.ts';
import { joinPath } from '../../workflows/routes/route-path.ts';
import type { ServerRouter } from './server-router.ts';

/** A statement beside which one can be added that calls the same app or router. */
export interface Anchor {
  source: SourceFile;
  statement: Node;
  side: Side;
  /** `app`, `this.router`. */
  receiver: string;
  isAwaited: boolean;
}

/** An app or router that a path could be added to. */
export interface Host {
  router: ServerRouter;
  prefix: string;
  /** What is left of the path below the prefix. */
  rest: UrlPath;
}

function statementOf(node: Node): Node | undefined {
  const statement = ancestorsOf(node).find(
    ({ parent }) => parent?.type === 'Program' || parent?.type === 'BlockStatement',
  );
  const block = statement?.parent;
  const owner = block?.parent;
  if (block?.type === 'Program') return statement;
  // What stands in a loop or under a condition is no place for a route that should always be there.
  const isLooped =
    owner?.parent?.type === 'CallExpression' && /^(?:forEach|map)$/.test(keyOf(owner.parent.callee) ?? '');
  return isFunction(owner) && !isLooped ? statement : undefined;
}

/** The `router` of `router.route('/').get(…)`. */
function receiverOf(source: SourceFile, call: Node): string | undefined {
  if (call.type !== 'CallExpression' || call.callee.type !== 'MemberExpression') return undefined;
  const { object } = call.callee;
  return object.type === 'CallExpression' ? receiverOf(source, object) : /^[\w$.#]+$/.exec(source.textOf(object))?.[0];
}

export function anchorAt({ source, node }: Site, side: Side = 'after'): Anchor | undefined {
  const statement = statementOf(node);
  if (statement?.type !== 'ExpressionStatement') return undefined;
  const { expression } = statement;
  const isWrapped = expression.type === 'AwaitExpression' || expression.type === 'UnaryExpression';
  const receiver = receiverOf(source, isWrapped ? expression.argument : expression);
  return receiver ? { source, statement, side, receiver, isAwaited: expression.type === 'AwaitExpression' } : undefined;
}

/** The variable that a router is kept in, and the statements of the block that declares it. */
function declarationOf({
  site: { node },
}: ServerRouter): { receiver: string; creation: Node; block: Node[] } | undefined {
  const declarator = ancestorsOf(node).find(({ type }) => type === 'VariableDeclarator');
  const receiver = declarator?.type === 'VariableDeclarator' ? nameOf(declarator.id) : undefined;
  const creation = statementOf(node);
  const parent = creation?.parent;
  if (!receiver || !creation || (parent?.type !== 'Program' && parent?.type !== 'BlockStatement')) return undefined;
  // In `const server = app.listen()` or `wrap(express())`, the variable holds something else.
  const around = ancestorsOf(node).filter(({ start }) => declarator && start > declarator.start);
  const isKept = around.every(
    (outer) => outer.type === 'AwaitExpression' || (outer.start === node.start && keyOf(outer) !== 'listen'),
  );
  return isKept ? { receiver, creation, block: parent.body } : undefined;
}

/** For a call in a loop or a chain: after the whole of that, where the router is declared. */
export function anchorAround(router: ServerRouter, { source, node }: Site): Anchor | undefined {
  const declared = source === router.site.source ? declarationOf(router) : undefined;
  const statement = declared?.block.find(({ start, end }) => start <= node.start && node.end <= end);
  if (!declared || !statement || statement.type === 'ReturnStatement') return undefined;
  return { source, statement, side: 'after', receiver: declared.receiver, isAwaited: false };
}

/** For a server without routes: after its creation and its middleware, and so before what handles errors. */
export function firstAnchor(router: ServerRouter): Anchor | undefined {
  const declared = declarationOf(router);
  if (!declared) return undefined;
  const { receiver, creation, block } = declared;
  const { source } = router.site;
  const isSetUp = (statement: Node): boolean => {
    const text = source.textOf(statement).replace(/^await /, '');
    const isMiddleware = /^[\w$]+\.(?:use\(\s*[\w.]+\(|(?:register|set|disable|enable)\()/.test(text);
    return text.startsWith(`${receiver}.`) && isMiddleware && !/^[^\n]*(?:error|not_?found)/i.test(text);
  };
  const statement = block.findLast(isSetUp) ?? creation;
  return { source, statement, side: 'after', receiver, isAwaited: false };
}

/** The routers that could take a path: the one mounted nearest to it first, then by how alike their routes are. */
export function hostsFor(servers: ServerRouter[], path: UrlPath): Host[] {
  const hosts: Host[] = [];
  const visit = (router: ServerRouter, prefix: string): void => {
    const rest = path.after(prefix);
    if (!rest || hosts.some((host) => host.router === router)) return;
    hosts.push({ router, prefix, rest });
    for (const mount of router.mounts) visit(mount.router, joinPath(prefix, mount.prefix));
  };
  for (const server of servers) visit(server, '/');
  const likeness = ({ router, rest }: Host): number =>
    Math.max(
      0,
      ...[...router.endpoints.map((item) => item.path), ...router.mounts.map((item) => item.prefix)].map((other) =>
        rest.shared(other),
      ),
    );
  return hosts.toSorted((a, b) => a.rest.visible.length - b.rest.visible.length || likeness(b) - likeness(a));
}
