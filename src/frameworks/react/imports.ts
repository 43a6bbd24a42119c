import { importsOf } from '../../source/syntax/module-shape.ts';
import { tsconfigsIn } from '../../source/syntax/tsconfig.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { usualFor, COMPONENT_NAME } from '../../workflows/generate/components/conventions.ts';
import { typeImports, type Prop } from '../../workflows/generate/components/props.ts';

const REACT_TYPE =
  /^(?:React(?:Node|Element|Portal)|CSSProperties|(?:Component|Element)Type|Component(?:Props\w*|Ref)|FC|Ref(?:Object|Callback)?|Dispatch|SetStateAction|Key|JSX|\w+EventHandler|(?:Synthetic|Change|Form|Mouse|Keyboard|Focus)Event|\w*HTMLAttributes)$/;

/** The line that JSX needs under the classic runtime, where the neighbours have it. */
export function reactImport(draft: Draft, folder: string): string | undefined {
  const imported = usualFor(draft, folder, COMPONENT_NAME, ({ source }) => {
    const binding = importsOf(source).find(({ local, specifier }) => local === 'React' && specifier === 'react');
    // One that is there for `React.useState` would be unused in our file.
    return binding && /\bReact\./.test(source.text) ? undefined : (binding?.imported ?? '');
  });
  const isClassic =
    tsconfigsIn(draft.pkg.dir.absolute).find(({ jsx }) => jsx)?.jsx === 'react' || draft.major('react') < 17;
  if (!imported && !isClassic) return undefined;
  return `import ${imported === '*' ? '* as ' : ''}React from 'react';`;
}

export function reactTypeImports(draft: Draft, props: Prop[], file: string, also: string[]): string[] {
  return typeImports(draft, props, file, (name) => (REACT_TYPE.test(name) ? 'react' : undefined), also);
}
