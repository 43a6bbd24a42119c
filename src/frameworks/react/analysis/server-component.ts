import type { Node } from 'oxc-parser';
import { importsOf } from '../../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import type { Sources } from '../../../source/syntax/sources.ts';
import { findAll, keyOf, nameOf, walk, type FunctionNode, type NodeOf } from '../../../source/syntax/walk.ts';
import { declarationOf, enclosingFunction, functionAt, hookOf, isComponent } from './functions.ts';

/** Something that works only on the client. */
export interface ClientNeed {
  node: Node;
  code: string;
  what: string;
}

const CLIENT_HOOKS = new Set(
  `useState useReducer useEffect useLayoutEffect useInsertionEffect useEffectEvent useRef useContext useImperativeHandle
  useTransition useDeferredValue useSyncExternalStore useOptimistic useActionState useFormState useFormStatus useRouter
  usePathname useSearchParams useParams useSelectedLayoutSegment useSelectedLayoutSegments useLinkStatus`.split(/\s+/),
);
/** Libraries of which every hook needs the client. Others, such as next-intl, have hooks that work on the server. */
const CLIENT_LIBRARY =
  /^(?:swr|react-hook-form|react-redux|jotai|next-themes|next-auth\/react|@tanstack\/react-query|@apollo\/client|framer-motion|motion\/react)(?:\/|$)/;
const BROWSER_GLOBALS = new Set(['window', 'document', 'localStorage', 'sessionStorage']);
const MAX_HOOK_DEPTH = 4;

function specifierOf(name: string | undefined, source: SourceFile): string | undefined {
  return importsOf(source).find(({ local }) => local === name?.split('.')[0])?.specifier;
}

function isClientHook(call: NodeOf<'CallExpression'>, source: SourceFile, sources: Sources, depth = 0): boolean {
  const hook = hookOf(call);
  if (!hook || depth > MAX_HOOK_DEPTH) return false;
  const specifier = specifierOf(nameOf(call.callee), source);
  const home = specifier === undefined ? source : sources.imported(specifier, source);
  if (home !== source && home?.hasDirective('use client')) return true;
  const definition = home && [...walk(home.program)].find((node) => 'id' in node && nameOf(node.id) === hook);
  if (!definition) return CLIENT_HOOKS.has(hook) || CLIENT_LIBRARY.test(specifier ?? '');
  return findAll(definition, 'CallExpression').some((inner) => isClientHook(inner, home, sources, depth + 1));
}

export function isServerAction(fn: FunctionNode): boolean {
  return (
    fn.body?.type === 'BlockStatement' &&
    fn.body.body.some((statement) => 'directive' in statement && statement.directive === 'use server')
  );
}

function callNeed(node: NodeOf<'CallExpression'>, source: SourceFile, sources: Sources): ClientNeed | undefined {
  const name = nameOf(node.callee);
  const specifier = specifierOf(name, source);
  if (specifier === 'react' && name?.endsWith('createContext'))
    return { node, code: 'server-context', what: 'createContext' };
  const [, options] = node.arguments;
  const skipsServer =
    specifier === 'next/dynamic' &&
    options?.type === 'ObjectExpression' &&
    options.properties.some((item) => keyOf(item) === 'ssr' && source.textOf(item).endsWith('false'));
  if (skipsServer) return { node, code: 'server-dynamic', what: 'dynamic() with ssr: false' };
  const fn = hookOf(node) ? enclosingFunction(node) : undefined;
  return fn && isComponent(fn) && isClientHook(node, source, sources)
    ? { node, code: 'server-hook', what: hookOf(node) ?? '' }
    : undefined;
}

/** A function cannot be sent to the browser, so it may go only to another server component. */
function attributeNeed(node: NodeOf<'JSXAttribute'>, source: SourceFile, sources: Sources): ClientNeed | undefined {
  const fn = node.value?.type === 'JSXExpressionContainer' ? functionAt(node.value.expression) : undefined;
  if (!fn || isServerAction(fn) || source.hasDirective('use server') || node.parent?.type !== 'JSXOpeningElement')
    return undefined;
  const [tag = '', attribute = ''] = [nameOf(node.parent.name), nameOf(node.name)];
  const isHandler = /^on[A-Z]/.test(attribute);
  const specifier = specifierOf(tag, source);
  const receiver = specifier === undefined ? undefined : sources.imported(specifier, source);
  if (!isHandler && !receiver?.hasDirective('use client')) return undefined;
  return {
    node,
    code: 'server-handler',
    what: isHandler ? `the ${attribute} handler` : `the function given to <${tag}> as ${attribute}`,
  };
}

function globalNeed(node: NodeOf<'MemberExpression'>, source: SourceFile): ClientNeed | undefined {
  const name = node.object.type === 'Identifier' ? node.object.name : '';
  if (!BROWSER_GLOBALS.has(name) || declarationOf(name, node) || specifierOf(name, source)) return undefined;
  const fn = enclosingFunction(node);
  const isGuarded = /typeof (?:window|document|\w+Storage)/.test(source.textOf(fn ?? source.program));
  return (!fn || isComponent(fn)) && !isGuarded ? { node, code: 'server-browser-api', what: name } : undefined;
}

/** What a file does that a server component cannot. */
export function clientNeeds(source: SourceFile, sources: Sources): ClientNeed[] {
  return [...walk(source.program)].flatMap((node) => {
    if (node.type === 'CallExpression') return callNeed(node, source, sources) ?? [];
    if (node.type === 'JSXAttribute') return attributeNeed(node, source, sources) ?? [];
    return (node.type === 'MemberExpression' && globalNeed(node, source)) || [];
  });
}
