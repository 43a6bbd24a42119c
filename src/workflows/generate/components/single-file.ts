import { indent, lines } from '../../../core/text.ts';
import type { ComponentRequest, PlannedComponent } from '../../../project/abilities/generators.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { inWords, className, kebabCase } from '../casing.ts';
import type { Draft } from '../code/draft.ts';
import { stemOf } from '../code/neighbours.ts';
import { paragraphs, respaced, restyled } from '../code/style.ts';
import { buttonLabel, callOf } from './callbacks.ts';
import { DECLARATIONS, TAILWIND_CLASSES } from './first-style.ts';
import { addToBarrels, assertNoNamesake, folderFor } from './placement.ts';
import { checkedProps, typeImports, type Prop } from './props.ts';

/** Pages, layouts and the app's root are named by the framework. */
const DICTATED = /(?:^|\/)(?:pages|layouts|routes)\/|(?:^|\/)(?:app|error)\.\w+$/i;

type Usual = <Value>(opinion: (source: SourceFile) => Value | undefined) => Value | undefined;

export interface SingleFileContext {
  draft: Draft;
  name: string;
  file: string;
  props: Prop[];
  isTyped: boolean;
  usual: Usual;
}

/** What the frameworks of single-file components spell differently. */
export interface SingleFileDialect {
  extension: string;
  /** Where components go when the caller names no folder. `usual` is the project's own, which may not exist. */
  folder?(draft: Draft, usual: string): string;
  libraryOf?: (type: string) => string | undefined;
  script(context: SingleFileContext): { attributes: string; code: string };
  show(expression: string): string;
  click(call: string, context: SingleFileContext): string;
  wrap(markup: string): string;
  styleTag: string;
  /** The code inside a script or style block. */
  inBlock(code: string): string;
  /** For a prop that is markup to be rendered. */
  slot?(prop: Prop): string | undefined;
}

function childOf(prop: Prop, dialect: SingleFileDialect, context: SingleFileContext): string | undefined {
  const slot = dialect.slot?.(prop);
  if (slot) return slot;
  if (prop.kind === 'data') return `<pre>${dialect.show(`JSON.stringify(${prop.name})`)}</pre>`;
  if (prop.kind !== 'callback') return `<p>${dialect.show(prop.name)}</p>`;
  const call = callOf(context.draft, prop, context.props);
  return call && `<button type="button" ${dialect.click(call, context)}>${buttonLabel(prop)}</button>`;
}

/** The root element's class, and the style block if the neighbours have one. */
function stylingOf(
  { draft, name, usual }: SingleFileContext,
  dialect: SingleFileDialect,
): { attribute: string; block?: string } {
  const hasTailwind = draft.dependency('tailwindcss', '@nuxtjs/tailwindcss') !== undefined;
  const usualTag = usual(
    ({ text }) => /^<style\b(?![^>]*\bsrc=)[^>]*>/m.exec(text)?.[0] ?? (hasTailwind ? '' : undefined),
  );
  if (hasTailwind && !usualTag) return { attribute: `class="${TAILWIND_CLASSES}"` };
  // Sass and Stylus have no braces.
  const tag = usualTag && !/sass|styl["u]/.test(usualTag) ? usualTag : dialect.styleTag;
  const isModule = / module\b(?!=)/.test(tag);
  const selector = isModule ? 'root' : kebabCase(name);
  const rule = `.${selector} {\n${DECLARATIONS}\n}`;
  return {
    attribute: isModule ? ':class="$style.root"' : `class="${selector}"`,
    block: `${tag}\n${dialect.inBlock(rule)}\n</style>`,
  };
}

export function planSingleFileComponent(
  dialect: SingleFileDialect,
  draft: Draft,
  request: ComponentRequest,
): PlannedComponent {
  const name = className(request.name);
  const { extension } = dialect;
  const found = folderFor(draft, ['components', 'Components'], request.directory || undefined);
  const folder = (!request.directory && dialect.folder?.(draft, found)) || found;
  const usual: Usual = (opinion) => draft.neighbours.usual(folder, new RegExp(`\\.${extension}$`), opinion);
  const isKebab = usual(({ path }) =>
    DICTATED.test(path.relative) ? undefined : /^[a-z]/.test(stemOf(path.relative)),
  );
  const file = `${folder}/${isKebab ? kebabCase(name) : name}.${extension}`.replace(/^\.\//, '');
  assertNoNamesake(draft, file, name);

  const scriptTag = ({ text }: SourceFile): string | undefined => /<script\b[^>]*>/.exec(text)?.[0];
  const isTyped = usual((source) => scriptTag(source)?.includes('lang="ts"')) ?? draft.isTyped(folder);
  const props = checkedProps(draft, request.props);
  const context = { draft, name, file, props, isTyped, usual };
  const style = draft.style(file);

  const { attributes, code } = dialect.script(context);
  const body = paragraphs(isTyped && lines(typeImports(draft, props, file, dialect.libraryOf)), code);
  const tag = `<script${attributes}${isTyped ? ' lang="ts"' : ''}>`;
  const script = code && `${tag}${restyled(`\n${dialect.inBlock(body)}\n`, style)}</script>`;
  const { attribute, block } = stylingOf(context, dialect);
  const children = lines(`<h2>${inWords(name)}</h2>`, ...props.map((prop) => childOf(prop, dialect, context)));
  const markup = respaced(dialect.wrap(`<div ${attribute}>\n${indent(children)}\n</div>`), style);
  const isMarkupFirst = usual(({ text }) => (text.includes('<script') ? text.startsWith('<template') : undefined));
  const blocks = [...(isMarkupFirst ? [markup, script] : [script, markup]), block && respaced(block, style)];
  draft.addText(file, blocks.filter(Boolean).join(style.lineEnding.repeat(2)) + style.lineEnding);

  addToBarrels(draft, file, name, { exportStyle: 'default', layout: 'file' });
  if (request.test || request.story)
    draft.notes.push('No test or story was written: those are generated for React only.');
  return { name, file };
}
