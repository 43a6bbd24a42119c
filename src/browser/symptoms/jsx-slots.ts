import type { Node } from 'oxc-parser';
import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import { distinct } from '../../core/grouped.ts';
import type { OddValue } from '../../protocol/symptoms.ts';
import type { SourceFile } from '../../source/syntax/source-file.ts';
import { Sources } from '../../source/syntax/sources.ts';
import { ancestorsOf, findAll, isFunction, stringOf, type NodeOf } from '../../source/syntax/walk.ts';
import { BUILDERS, MAKERS } from './makers.ts';

const isFieldName = ({ parent, start }: Node): boolean =>
  parent?.type === 'MemberExpression' && !parent.computed && parent.property.start === start;

function slotsOf({ openingElement, children }: NodeOf<'JSXElement'>, { holder }: OddValue): Node[] {
  const part = /^the (\w+) of /.exec(holder)?.[1];
  const names = part === 'href' ? ['href', 'to'] : part === 'value' ? ['value', 'defaultValue'] : [part];
  const given = openingElement.attributes.flatMap((one) =>
    one.type === 'JSXAttribute' && one.name.type === 'JSXIdentifier' && names.includes(one.name.name) ? one.value : [],
  );
  return (part ? given : children)
    .flatMap((node) => (node?.type === 'JSXExpressionContainer' ? node.expression : []))
    .filter((node) => node.type !== 'JSXEmptyExpression' && stringOf(node) === undefined)
    .filter((node) => findAll(node, 'JSXElement').length === 0);
}

async function parsed(app: App, { file }: Place): Promise<SourceFile | undefined> {
  const path = /\.[jt]sx$|\.js$/.test(file) && app.workspace.find(file);
  return path ? (await Sources.open(app.workspace)).read(path) : undefined;
}

/** The one constant of a component that this line shows, and whose code could make a figure or a date go wrong. */
export async function constantBehind(app: App, shown: Place, { word }: OddValue): Promise<[string, Place] | undefined> {
  const file = /NaN|Date/.test(word) ? await parsed(app, shown) : undefined;
  if (!file) return undefined;
  const names = findAll(file.program, 'Identifier').filter(
    (one) => !isFieldName(one) && file.placeAt(one.start).line === shown.line,
  );
  const isUsed = (name: string, scope: Node): boolean =>
    names.some((one) => one.name === name && ancestorsOf(one).includes(scope));
  const [only, ...others] = findAll(file.program, 'VariableDeclarator').flatMap(({ id, init, parent }) => {
    const scope = parent?.type === 'VariableDeclaration' && parent.kind === 'const' && parent.parent;
    if (!scope || id.type !== 'Identifier' || !init || isFunction(init) || !isUsed(id.name, scope)) return [];
    return MAKERS[word]?.test(file.textOf(init)) ? [[id.name, file.placeAt(id.start)] satisfies [string, Place]] : [];
  });
  return others.length === 0 && only?.[1].line !== shown.line ? only : undefined;
}

function slotsAt(file: SourceFile, { line }: Place, value: OddValue): Node[] {
  return findAll(file.program, 'JSXElement')
    .filter(({ start }) => file.placeAt(start).line === line)
    .flatMap((element) => slotsOf(element, value));
}

/** Whether the element's own code puts a short text together. A server component's text reaches the page as data does. */
export async function isBuiltAt(app: App, source: Place, value: OddValue): Promise<boolean> {
  const file = value.standing === 'label' ? await parsed(app, source) : undefined;
  return !!file && slotsAt(file, source, value).some((slot) => BUILDERS[value.word]?.test(file.textOf(slot)));
}

/** The line of the expression that has filled the element whose tag opens at `source`, if only one can have. */
export async function jsxSlotOf(app: App, source: Place, value: OddValue): Promise<Place | undefined> {
  const file = await parsed(app, source);
  if (!file) return undefined;
  const slots = slotsAt(file, source, value);
  const likely = slots.filter((slot) => MAKERS[value.word]?.test(file.textOf(slot)));
  const [place] =
    [slots, likely]
      .map((all) =>
        distinct(
          all.map(({ start }) => file.placeAt(start)),
          ({ line }) => String(line),
        ),
      )
      .find((places) => places.length === 1) ?? [];
  return place && { ...place, excerpt: place.excerpt.trim().slice(0, 200) };
}
