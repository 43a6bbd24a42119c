import type { Node } from 'oxc-parser';
import type { SourceFile } from './source-file.ts';
import type { Sources } from './sources.ts';
import { nameOf, stringOf } from './walk.ts';

export interface ImportBinding {
  local: string;
  /** `default`, `*`, or the exported name. */
  imported: string;
  specifier: string;
  isType: boolean;
}

export interface ExportBinding {
  /** `default`, a name, or `*` for `export * from`. */
  name: string;
  /** Its name in this file, or in the file that `specifier` names. Absent for `export default <expression>`. */
  local?: string;
  specifier?: string;
  isType: boolean;
  node: Node;
}

/** The names that a declaration or a destructuring pattern introduces. */
export function boundNames(node: Node | null): string[] {
  switch (node?.type) {
    case undefined:
      return [];
    case 'Identifier':
      return [node.name];
    case 'VariableDeclaration':
      return node.declarations.flatMap(({ id }) => boundNames(id));
    case 'ObjectPattern':
      return node.properties.flatMap((property) =>
        boundNames(property.type === 'Property' ? property.value : property),
      );
    case 'ArrayPattern':
      return node.elements.flatMap(boundNames);
    case 'AssignmentPattern':
      return boundNames(node.left);
    case 'RestElement':
      return boundNames(node.argument);
    default:
      return node && 'id' in node ? boundNames(node.id) : [];
  }
}

function spelled(name: Node): string {
  return nameOf(name) ?? stringOf(name) ?? '';
}

export function importsOf(source: SourceFile): ImportBinding[] {
  return source.program.body.flatMap((statement) => {
    if (statement.type !== 'ImportDeclaration') return [];
    return statement.specifiers.map((item) => {
      const whole = item.type === 'ImportDefaultSpecifier' ? 'default' : '*';
      return {
        local: item.local.name,
        imported: item.type === 'ImportSpecifier' ? spelled(item.imported) : whole,
        specifier: statement.source.value,
        isType: statement.importKind === 'type' || ('importKind' in item && item.importKind === 'type'),
      };
    });
  });
}

export function exportsOf(source: SourceFile): ExportBinding[] {
  return source.program.body.flatMap((node): ExportBinding[] => {
    const isType = 'exportKind' in node && node.exportKind === 'type';
    switch (node.type) {
      case 'ExportDefaultDeclaration':
        return [{ name: 'default', local: boundNames(node.declaration)[0], isType, node }];
      case 'ExportAllDeclaration': {
        const name = node.exported ? spelled(node.exported) : '*';
        return [{ name, local: '*', specifier: node.source.value, isType, node }];
      }
      case 'ExportNamedDeclaration':
        return [
          ...boundNames(node.declaration).map((name) => ({ name, local: name, isType, node })),
          ...node.specifiers.map((item) => ({
            name: spelled(item.exported),
            local: spelled(item.local),
            specifier: node.source?.value,
            isType: isType || item.exportKind === 'type',
            node: item,
          })),
        ];
      default:
        return [];
    }
  });
}

/** A file's exports, with each `export *` from the workspace replaced by the names that it brings. */
export function expandedExports(source: SourceFile, sources: Sources, seen = new Set([source])): ExportBinding[] {
  return exportsOf(source).flatMap((binding) => {
    const other = binding.name === '*' && binding.specifier && sources.imported(binding.specifier, source);
    if (!other) return [binding];
    if (seen.has(other)) return [];
    return expandedExports(other, sources, seen.add(other))
      .filter(({ name }) => name !== 'default')
      .map(({ name, isType }) => ({ ...binding, name, local: name, isType }));
  });
}
