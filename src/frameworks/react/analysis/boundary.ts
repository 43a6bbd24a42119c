import { exportsOf } from '../../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import type { Sources } from '../../../source/syntax/sources.ts';
import { findAll, isFunction, stringOf, walk } from '../../../source/syntax/walk.ts';
import { error, warning, type Finding } from './finding.ts';
import { functionName, hasJsx, isComponent } from './functions.ts';
import { clientNeeds, isServerAction } from './server-component.ts';
import type { Side, Sides } from './sides.ts';

const SERVER_MODULE = /^(?:server-only|next\/headers|(?:node:)?(?:fs|fs\/promises|child_process|net))$/;
const SERVER_EXPORT = /^(?:metadata|generateMetadata|viewport|generateViewport|generateStaticParams)$/;

function clientFindings(source: SourceFile): Finding[] {
  const functions = [...walk(source.program)].filter(isFunction);
  const imports = findAll(source.program, 'ImportDeclaration').filter(
    (node) => node.importKind !== 'type' && SERVER_MODULE.test(node.source.value),
  );
  return [
    ...imports.map((node) =>
      error(
        node,
        'client-server-import',
        `${node.source.value} works only on the server, and this file runs on the client`,
      ),
    ),
    ...exportsOf(source)
      .filter(({ name }) => SERVER_EXPORT.test(name) && source.hasDirective('use client'))
      .map(({ node, name }) =>
        error(
          node,
          'client-server-export',
          `a client component cannot export ${name}; move it to a server layout or page`,
        ),
      ),
    ...functions
      .filter((fn) => fn.async && isComponent(fn) && hasJsx(fn))
      .map((fn) =>
        error(
          fn,
          'client-async',
          `${functionName(fn) ?? 'the component'} is async, which a client component cannot be`,
        ),
      ),
    ...functions
      .filter(isServerAction)
      .map((fn) =>
        error(
          fn,
          'client-server-action',
          "a client component cannot define a Server Action; move it to a 'use server' file",
        ),
      ),
  ];
}

function serverFindings(source: SourceFile, side: Side, sources: Sources): Finding[] {
  const needs = clientNeeds(source, sources);
  if (side.kind !== 'server') {
    // Nothing is wrong until something imports it, and one directive would settle them all.
    const condition = 'if a server component is to import this file (nothing imports it yet)';
    return needs
      .slice(0, 1)
      .map(({ node, code, what }) => warning(node, code, `${what} needs 'use client' ${condition}`));
  }
  return needs.map(({ node, code, what }) => {
    const why = side.entry === source.path.relative ? '' : ` (reached from ${side.entry})`;
    const fix =
      code === 'server-browser-api'
        ? "read it in an effect of a 'use client' component"
        : "add 'use client' or move it to a client component";
    return error(node, code, `${what} is in a server component${why}; ${fix}`);
  });
}

/** Mistakes at the line between server and client in Next's App Router. */
export function boundaryFindings(source: SourceFile, sides: Sides, sources: Sources): Finding[] {
  const stray = source.program.body.find(
    (statement) => statement.type === 'ExpressionStatement' && stringOf(statement.expression) === 'use client',
  );
  if (stray && !source.hasDirective('use client'))
    return [error(stray, 'misplaced-directive', "'use client' must come before the imports and all other code")];
  const component = exportsOf(source).find(({ name }) => name === 'default');
  if (component && !component.specifier && !stray && sides.isErrorBoundary(source)) {
    return [
      error(component.node, 'server-error-boundary', "an error page must be a client component; add 'use client'"),
    ];
  }
  const side = sides.of(source);
  if (side.kind === 'other' || source.hasDirective('use server')) return [];
  return side.kind === 'client' ? clientFindings(source) : serverFindings(source, side, sources);
}
