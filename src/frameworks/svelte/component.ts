import { lines, indent } from '../../core/text.ts';
import type { ComponentRequest } from '../../project/abilities/generators.ts';
import type { SourceFile } from '../../source/syntax/source-file.ts';
import { drafted } from '../../workflows/generate/code/drafted.ts';
import { stemOf } from '../../workflows/generate/code/neighbours.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import { propMembers, type Prop } from '../../workflows/generate/components/props.ts';
import {
  planSingleFileComponent,
  type SingleFileContext,
  type SingleFileDialect,
} from '../../workflows/generate/components/single-file.ts';

function usesRunes({ draft, usual }: SingleFileContext): boolean {
  const opinion = ({ text }: SourceFile): boolean | undefined =>
    text.includes('$props(') || (/\bexport let /.test(text) ? false : undefined);
  return usual(opinion) ?? draft.major('svelte') >= 5;
}

const dialect: SingleFileDialect = {
  extension: 'svelte',
  folder(draft, usual) {
    if (draft.exists(usual)) return usual;
    const library = `${draft.sourceFolder}/lib`;
    const isFlat = draft.neighbours.files.some((file) => file === `${library}/${stemOf(file)}.svelte`);
    return isFlat ? library : `${library}/components`;
  },
  libraryOf: (type) => (type === 'Snippet' ? 'svelte' : undefined),
  script(context) {
    const { props, isTyped } = context;
    if (props.length === 0) return { attributes: '', code: '' };
    if (!usesRunes(context)) {
      const declare = ({ name, type, optional }: Prop): string =>
        `export let ${name}${isTyped ? `: ${optional ? `(${type}) | undefined` : type}` : ''}${optional ? ' = undefined' : ''};`;
      return { attributes: '', code: lines(props.map(declare)).replace(/: \((\w+)\) \|/g, ': $1 |') };
    }
    const names = props.map(({ name, optional }) => (optional && !isTyped ? `${name} = undefined` : name)).join(', ');
    const type = isTyped && `interface Props {\n${propMembers(props)}\n}`;
    return { attributes: '', code: paragraphs(type, `let { ${names} }${type ? ': Props' : ''} = $props();`) };
  },
  show: (expression) => `{${expression}}`,
  click: (call, context) => `${usesRunes(context) ? 'onclick' : 'on:click'}={() => ${call}}`,
  wrap: (markup) => markup,
  styleTag: '<style>',
  inBlock: indent,
  slot: ({ name, type, optional }) => (type === 'Snippet' ? `{@render ${name}${optional ? '?.' : ''}()}` : undefined),
};

export default drafted((draft, request: ComponentRequest) => planSingleFileComponent(dialect, draft, request));
