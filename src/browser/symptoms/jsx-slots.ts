import type { Node } from 'oxc-parser';
import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import { distinct } from '../../core/grouped.ts';
import type { OddValue } from '../../protocol/symptoms.ts';
import { Sources } from '../../source/syntax/sources.ts';
import { findAll, stringOf, type NodeOf } from '../../source/syntax/walk.ts';

/** What code looks like that can make such a word. JSX itself shows nothing for `undefined`. */
const MAKERS: Record<string, RegExp> = {
  NaN: /\s[-+*/%]\s|toFixed|Number|parse|Math\.|format/,
  'Invalid Date': /date|time|At\b/i,
  undefined: /\$\{|\s\+\s|\(/,
};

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

/** The line of the expression that has filled the element whose tag opens at `source`, if only one can have. */
export async function jsxSlotOf(app: App, source: Place, value: OddValue): Promise<Place | undefined> {
  const path = /\.[jt]sx$|\.js$/.test(source.file) && app.workspace.find(source.file);
  const file = path ? (await Sources.open(app.workspace)).read(path) : undefined;
  if (!file) return undefined;
  const slots = findAll(file.program, 'JSXElement')
    .filter(({ start }) => file.placeAt(start).line === source.line)
    .flatMap((element) => slotsOf(element, value));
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
