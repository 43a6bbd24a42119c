import { ToolError } from '../../core/errors.ts';
import { lines, listed } from '../../core/text.ts';
import type { ComponentRequest, PlannedComponent } from '../../project/abilities/generators.ts';
import { importsOf } from '../../source/syntax/module-shape.ts';
import { findAll, nameOf, walk } from '../../source/syntax/walk.ts';
import { className } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { drafted } from '../../workflows/generate/code/drafted.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import {
  COMPONENT_NAME,
  exportedFunction,
  fileStem,
  habitsAt,
  isDefaultExport,
  jsxExtension,
  usualFor,
} from '../../workflows/generate/components/conventions.ts';
import { addToBarrels, assertNoNamesake, folderFor } from '../../workflows/generate/components/placement.ts';
import { checkedProps, propMembers, type Prop } from '../../workflows/generate/components/props.ts';
import { addComponentTest, addStory, hasCompanions } from './companions.ts';
import { reactImport, reactTypeImports } from './imports.ts';
import { componentMarkup, returning } from './markup.ts';
import { planStyling } from './styling.ts';

const PROP_TYPES = { text: 'node', node: 'node', flag: 'bool', callback: 'func', data: 'any' };

interface PropsType {
  name: string;
  declaration: string;
}

function propsType(draft: Draft, folder: string, component: string, props: Prop[]): PropsType {
  const habit = usualFor(draft, folder, COMPONENT_NAME, ({ source }) => {
    const found = [...walk(source.program)].find(
      (node) => /^TS(?:Interface|TypeAlias)Declaration$/.test(node.type) && /^\w+ \w*Props\b/.test(source.textOf(node)),
    );
    if (!found) return undefined;
    const [, keyword, prefix] = /^(\w+) (\w*)Props/.exec(source.textOf(found)) ?? [];
    return `${found.parent?.type === 'ExportNamedDeclaration' ? 'export ' : ''}${keyword} ${prefix ? '*' : ''}Props`;
  });
  const head = (habit ?? 'interface *Props').replace('*', component);
  const members = `{\n${propMembers(props)}\n}`;
  const declaration = /\btype /.test(head) ? `${head} = ${members};` : `${head} ${members}`;
  return { name: head.split(' ').at(-1) ?? '', declaration };
}

function propTypesOf(name: string, props: Prop[]): string {
  const entries = props.map(({ name: key, type, kind, optional }) => {
    const check = ['string', 'number'].includes(type) ? type : type.endsWith('[]') ? 'array' : PROP_TYPES[kind];
    return `  ${key}: PropTypes.${check}${optional ? '' : '.isRequired'},`;
  });
  return `${name}.propTypes = {\n${entries.join('\n')}\n};`;
}

/** `FC` or `React.FC`, where the neighbours type their components so. */
function usualAnnotation(draft: Draft, folder: string): string | undefined {
  const annotation = usualFor(draft, folder, COMPONENT_NAME, ({ source, declaration }) => {
    return /^\w+: ((?:React\.)?FC)\b/.exec(source.textOf(declaration))?.[1] ?? '';
  });
  return annotation || undefined;
}

/** Among server components, one that attaches a handler has to be a client's. */
function needsClient(draft: Draft, used: Prop[], isStyled: boolean): boolean {
  const hasServerComponents = draft.pkg.stacks.some(({ details }) => details?.rsc);
  return hasServerComponents && (isStyled || used.some(({ kind }) => kind === 'callback'));
}

function planReactComponent(draft: Draft, request: ComponentRequest): PlannedComponent {
  const name = className(request.name);
  if (name === 'React' || name === 'JSON') throw new ToolError(`${name} would hide a global. Choose another name.`);
  const props = checkedProps(draft, request.props);
  if (props.some(({ node }) => findAll(node, 'TSTypeReference').some(({ typeName }) => nameOf(typeName) === name))) {
    throw new ToolError(`${name} is also the type of a prop. Choose another name, such as ${name}Card.`);
  }
  const folder = folderFor(draft, ['components', 'Components'], request.directory);
  const habits = habitsAt(draft, folder, COMPONENT_NAME);
  const file = `${fileStem(folder, name, habits)}.${jsxExtension(draft, folder)}`;
  const isTyped = file.endsWith('.tsx');
  assertNoNamesake(draft, file, name);

  const styling = planStyling(draft, folder, file, name);
  const { jsx, used } = componentMarkup(draft, name, props, styling);
  const type = isTyped && props.length > 0 ? propsType(draft, folder, name, props) : undefined;
  const annotation = isTyped && habits.isArrow ? usualAnnotation(draft, folder) : undefined;
  const hasPropTypes =
    !isTyped &&
    props.length > 0 &&
    usualFor(
      draft,
      folder,
      COMPONENT_NAME,
      ({ source }) => importsOf(source).some(({ specifier }) => specifier === 'prop-types') || undefined,
    );
  const pattern = used.length > 0 ? `{ ${used.map((prop) => prop.name).join(', ')} }` : '';
  const parts = {
    name,
    signature: `(${pattern}${pattern && type && !annotation ? `: ${type.name}` : ''})`,
    annotation: annotation && type ? `${annotation}<${type.name}>` : annotation,
    body: returning(jsx),
    after: hasPropTypes ? propTypesOf(name, props) : undefined,
  };
  const imports = lines(
    reactImport(draft, folder),
    hasPropTypes && "import PropTypes from 'prop-types';",
    styling.libraryImport,
    isTyped && reactTypeImports(draft, props, file, annotation === 'FC' ? ['FC'] : []),
    styling.fileImport,
  );
  const isClient = request.clientComponent ?? needsClient(draft, used, styling.declaration !== undefined);
  const code = [imports, styling.declaration, type?.declaration, exportedFunction(parts, habits)];
  draft.add(file, paragraphs(isClient && "'use client';", ...code));

  const unused = props.filter((prop) => !used.includes(prop)).map((prop) => prop.name);
  if (unused.length > 0) draft.notes.push(`Not used in its body yet: ${listed(unused)}.`);
  addToBarrels(draft, file, name, habits);
  const component = { name, file, props, isDefault: isDefaultExport(habits) };
  if (request.test ?? hasCompanions(draft, folder, 'test')) addComponentTest(draft, component);
  if (request.story ?? hasCompanions(draft, folder, 'story')) addStory(draft, component);
  return { name, file, isDefault: component.isDefault };
}

export default drafted(planReactComponent);
