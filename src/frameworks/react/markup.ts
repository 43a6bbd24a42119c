import { indent, lines } from '../../core/text.ts';
import { inWords, kebabCase } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { callOf, buttonLabel } from '../../workflows/generate/components/callbacks.ts';
import type { Prop } from '../../workflows/generate/components/props.ts';
import type { Styling } from './styling.ts';

// A first body that uses every prop, so that it passes the rules against unused variables and shows something.

function handlerOf(draft: Draft, prop: Prop, props: Prop[]): string | undefined {
  const takesClick =
    /^\(\) =>|^(?:React\.)?MouseEventHandler(?:<HTML(?:Button)?Element>)?$|^\(\w+: (?:React\.)?MouseEvent(?:<HTML(?:Button)?Element>)?\)/;
  if (takesClick.test(prop.type) && !/\| null|Promise/.test(prop.type)) return prop.name;
  const call = callOf(draft, prop, props);
  return call && `() => ${/Promise/.test(prop.type) ? 'void ' : ''}${call}`;
}

function childOf(draft: Draft, prop: Prop, props: Prop[]): string | undefined {
  if (prop.kind === 'node') return `{${prop.name}}`;
  if (prop.kind === 'text') return `<p>{${prop.name}}</p>`;
  if (prop.kind === 'data') return `<pre>{JSON.stringify(${prop.name})}</pre>`;
  const handler = handlerOf(draft, prop, props);
  return handler && `<button type="button" onClick={${handler}}>\n  ${buttonLabel(prop)}\n</button>`;
}

function classAttribute({ className }: Styling, isExtended: boolean): string | undefined {
  if (!className) return isExtended ? 'className={className}' : undefined;
  if (isExtended) return `className={[${className}, className].filter(Boolean).join(' ')}`;
  return className.startsWith("'") ? `className="${className.slice(1, -1)}"` : `className={${className}}`;
}

/** The JSX of a new component, and the props that it reads. */
export function componentMarkup(
  draft: Draft,
  name: string,
  props: Prop[],
  styling: Styling,
): { jsx: string; used: Prop[] } {
  const isAttribute = (prop: Prop): boolean =>
    prop.kind === 'flag' ||
    (prop.name === 'className' && prop.kind === 'text') ||
    (prop.name === 'style' && prop.type.endsWith('CSSProperties'));
  const own = props.filter(isAttribute);
  const attributes = [
    classAttribute(
      styling,
      own.some((prop) => prop.name === 'className'),
    ),
    ...own
      .filter((prop) => prop.name !== 'className')
      .map((prop) => `${prop.kind === 'flag' ? `data-${kebabCase(prop.name)}` : prop.name}={${prop.name}}`),
  ];
  const children = new Map(
    props.filter((prop) => !own.includes(prop)).map((prop) => [prop, childOf(draft, prop, props)]),
  );
  const content = lines(`<h2>${inWords(name)}</h2>`, ...children.values());
  return {
    jsx: `<${[styling.tag, ...attributes].filter(Boolean).join(' ')}>\n${indent(content)}\n</${styling.tag}>`,
    used: props.filter((prop) => own.includes(prop) || children.get(prop)),
  };
}

export function returning(jsx: string): string {
  return jsx.includes('\n') ? `return (\n${indent(jsx)}\n);` : `return ${jsx};`;
}
