import path from 'node:path';
import { findAll } from '../../source/syntax/walk.ts';
import { kebabCase } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { ownsFolder } from '../../workflows/generate/code/neighbours.ts';
import { respaced } from '../../workflows/generate/code/style.ts';
import { COMPONENT_NAME, usualFor } from '../../workflows/generate/components/conventions.ts';
import { TAILWIND_CLASSES, DECLARATIONS } from '../../workflows/generate/components/first-style.ts';

const STYLED_LIBRARIES = ['styled-components', '@emotion/styled'];
const STYLESHEET = /(?:\.module)?\.(?:s?css|less)$/;

/** How a component's root element gets its style. */
export interface Styling {
  /** As the reply names it. */
  name?: string;
  tag: string;
  /** An expression. */
  className?: string;
  libraryImport?: string;
  fileImport?: string;
  declaration?: string;
}

/** A library's name, a stylesheet's ending such as `.module.css`, `tailwind`, or empty. */
function usualStyling(draft: Draft, folder: string): string {
  const hasTailwind = draft.dependency('tailwindcss') !== undefined;
  const usual = usualFor(draft, folder, COMPONENT_NAME, ({ source, name }) => {
    const imported = findAll(source.program, 'ImportDeclaration').map((node) => node.source.value);
    const stylesheet = imported.filter((file) => file.startsWith('./')).flatMap((file) => STYLESHEET.exec(file) ?? []);
    const isStyledElsewhere = imported.some((file) => /^\.\/(?:\w+\.)?styled?s?(?:\.[jt]sx?)?$/.test(file));
    const library = isStyledElsewhere ? draft.dependency(...STYLED_LIBRARIES) : undefined;
    // A starter's App.css says less than the library that was installed since.
    const own = stylesheet.find((ending) => name !== 'App' || ending.startsWith('.module'));
    const utility = hasTailwind && /className=/.test(source.text) ? 'tailwind' : undefined;
    return imported.find((file) => STYLED_LIBRARIES.includes(file)) ?? library ?? own ?? utility;
  });
  if (usual ?? hasTailwind) return usual ?? 'tailwind';
  const module = draft.neighbours.files.map((file) => /\.module\.\w+$/.exec(file)?.[0]).find(Boolean);
  return draft.dependency(...STYLED_LIBRARIES) ?? module ?? '';
}

/** Styles a new component as its neighbours are styled, and adds its stylesheet if they have one. */
export function planStyling(draft: Draft, folder: string, file: string, name: string): Styling {
  const usual = usualStyling(draft, folder);
  if (usual === '') return { tag: 'div' };
  if (usual === 'tailwind') return { name: 'Tailwind', tag: 'div', className: `'${TAILWIND_CLASSES}'` };
  if (STYLED_LIBRARIES.includes(usual)) {
    const tag = name === 'Wrapper' ? 'Root' : 'Wrapper';
    const declaration = `const ${tag} = styled.div\`\n${DECLARATIONS}\n\`;`;
    return { name: usual, tag, libraryImport: `import styled from '${usual}';`, declaration };
  }
  const { dir, name: stem } = path.posix.parse(file);
  const sheet = (ownsFolder(file) ? path.posix.basename(dir) : stem) + usual;
  const isModule = usual.startsWith('.module');
  const selector = isModule ? 'root' : kebabCase(name);
  draft.addText(path.posix.join(dir, sheet), respaced(`.${selector} {\n${DECLARATIONS}\n}\n`, draft.style(file)));
  return isModule
    ? { name: 'CSS Modules', tag: 'div', className: 'styles.root', fileImport: `import styles from './${sheet}';` }
    : { name: 'a stylesheet', tag: 'div', className: `'${selector}'`, fileImport: `import './${sheet}';` };
}
