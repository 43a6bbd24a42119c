import { inWords } from '../casing.ts';
import type { Draft } from '../code/draft.ts';
import type { Prop } from './props.ts';
import { sampleOf } from './samples.ts';

/** `onSelect` gives `Select`. */
export function buttonLabel({ name }: Prop): string {
  return inWords(name.replace(/^on(?=[A-Z])/, ''));
}

/** A call of a callback prop, with another prop or a sample for each argument. Undefined where one cannot be had. */
export function callOf(draft: Draft, prop: Prop, props: Prop[]): string | undefined {
  if (prop.node.type !== 'TSFunctionType') return undefined;
  const offset = prop.node.start;
  const args = prop.node.params
    .filter((param) => param.type !== 'RestElement' && !('optional' in param && param.optional))
    .map((param) => {
      const type = 'typeAnnotation' in param ? param.typeAnnotation?.typeAnnotation : undefined;
      if (!type || param.type !== 'Identifier') return undefined;
      const written = prop.type.slice(type.start - offset, type.end - offset);
      const fitting = props.filter((other) => other.type === written && !other.optional);
      const own = fitting.find(({ name, kind }) => name === param.name || kind === 'data');
      return own?.name ?? sampleOf(draft, type, param.name);
    });
  return args.includes(undefined) ? undefined : `${prop.name}${prop.optional ? '?.' : ''}(${args.join(', ')})`;
}
