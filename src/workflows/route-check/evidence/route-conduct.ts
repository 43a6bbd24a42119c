import path from 'node:path';
import type { Node } from 'oxc-parser';
import { entriesOf, textOf } from '../../../core/files.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import type { Route } from '../../../project/abilities/routes.ts';
import type { Sources } from '../../../source/syntax/sources.ts';
import { ancestorsOf, findAll, isFunction, keyOf, nameOf } from '../../../source/syntax/walk.ts';
import { conductOfHandler, isWritingCall, type Conduct } from './handler-code.ts';

const TEMPLATE = /\.(?:html?|mdx?|svx|erb|haml|slim)$/;
const RUNS_ON_LOAD = /^(?:[A-Z]\w*|load|loader|clientLoader|getServerSideProps|generateMetadata)$/;

/** At the top of its module, or straight in a component or a loader: not in what a click or a form sets off. */
function runsOnLoad(call: Node): boolean {
  const [owner, ...outer] = ancestorsOf(call).filter(isFunction);
  if (!owner || outer.length > 0) return !owner;
  const name = nameOf(owner.id) ?? nameOf(owner.parent?.type === 'VariableDeclarator' ? owner.parent.id : undefined);
  return owner.parent?.type === 'ExportDefaultDeclaration' || RUNS_ON_LOAD.test(name ?? '');
}

function writesOnLoad(sources: Sources, file: WorkspacePath): boolean {
  const program = sources.read(file)?.program;
  return (program ? findAll(program, 'CallExpression') : []).some((call) => {
    const { callee, parent } = call;
    const isMember = callee.type === 'MemberExpression';
    const name = (isMember ? keyOf(callee) : nameOf(callee)) ?? '';
    const reachesOut = name.endsWith('Sync') || ancestorsOf(call).some(({ type }) => type === 'AwaitExpression');
    const isWrite = isWritingCall(name, isMember ? nameOf(callee.object) : undefined);
    return isWrite && (reachesOut || (!isMember && parent?.type === 'ExpressionStatement')) && runsOnLoad(call);
  });
}

/** What a route's own code does when it is opened. What that code calls is known only by its name. */
export function conductOf(route: Route, sources: Sources): Conduct {
  const { workspace } = sources;
  const isComponent = route.kind === 'page' && workspace.kinds.isModule(route.file ?? '');
  const name = isComponent && workspace.kinds.isModule(route.handler ?? '') ? route.handler : route.file;
  const file = name ? workspace.find(name) : undefined;
  if (!file) return 'unclear';
  if (TEMPLATE.test(file.relative)) return 'shows';
  if (!isComponent)
    return route.line
      ? conductOfHandler(file.relative, textOf(file.absolute) ?? '', route.line, workspace.kinds)
      : 'unclear';
  // A page's loader may be in a file beside it: `page.server.ts`.
  const { dir, base } = path.parse(file.absolute);
  const beside = entriesOf(dir).filter(
    (entry) => entry.name.replace(/(?:\.server)?\.\w+$/, '') === base.replace(/\.\w+$/, ''),
  );
  const files = beside.flatMap((entry) => workspace.find(path.join(dir, entry.name)) ?? []);
  return files.some((each) => writesOnLoad(sources, each)) ? 'changes' : 'shows';
}
