import { indent, lines } from '../../../core/text.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { inWords, className, kebabCase } from '../casing.ts';
import type { Draft } from '../code/draft.ts';
import { builtWith } from '../code/host.ts';
import { stemOf } from '../code/neighbours.ts';
import { paragraphs, respaced, restyled } from '../code/style.ts';
import { buttonLabel, callOf } from '../../../frameworks/react/markup.ts';
import { addToBarrels, assertNoNamesake, folderFor } from './placement.ts';
import { checkedProps, propMembers, typeImports, type Prop } from './props.ts';
import type { ComponentRequest, PlannedComponent } from '../../../frameworks/react/component.ts';
import { DECLARATIONS, TAILWIND_CLASSES } from '../../../frameworks/react/styling.ts';

/** Pages, layouts and the app's root are named by the framework. */
const DICTATED = /(?:^|\/)(?:pages|layouts|routes)\/|(?:^|\/)(?:app|error)\.\w+$/i;
const CONSTRUCTORS: Record<string, string> = { string: 'String', number: 'Number', boolean: 'Boolean' };

type Usual = <Value>(opinion: (source: SourceFile) => Value | undefined) => Value | undefined;

interface Context {
  draft: Draft;
  name: string;
  file: string;
  props: Prop[];
  isTyped: boolean;
  usual: Usual;
}

/** What Vue and Svelte spell differently. */
interface Dialect {
  script(context: Context): { attributes: string; code: string };
  show(expression: string): string;
  click(call: string, context: Context): string;
  wrap(markup: string): string;
  styleTag: string;
}

function runtimeProps(props: Prop[]): string {
  const entries = props.map(({ name, type, kind, optional }) => {
    const other = kind === 'callback' ? 'Function' : type.endsWith('[]') ? 'Array' : 'null';
    return `  ${name}: { type: ${CONSTRUCTORS[type] ?? other}, ${optional ? 'default: undefined' : 'required: true'} },`;
  });
  return `{\n${entries.join('\n')}\n}`;
}

const vue: Dialect = {
  script({ name, props, isTyped, usual }) {
    const isSetup = usual(({ text }) => (text.includes('<script') ? /<script[^>]* setup/.test(text) : undefined));
    if (isSetup === false && !isTyped) {
      const options = lines(`name: '${name}',`, props.length > 0 && `props: ${runtimeProps(props)},`);
      return { attributes: '', code: `export default {\n${indent(options)}\n};` };
    }
    const code = isTyped ? `defineProps<{\n${propMembers(props)}\n}>();` : `defineProps(${runtimeProps(props)});`;
    return { attributes: ' setup', code: props.length > 0 ? code : '' };
  },
  show: (expression) => `{{ ${expression} }}`,
  click: (call) => `@click="${call.replaceAll('"', '&quot;')}"`,
  wrap: (markup) => `<template>\n${indent(markup)}\n</template>`,
  styleTag: '<style scoped>',
};

function usesRunes({ draft, usual }: Context): boolean {
  const opinion = ({ text }: SourceFile): boolean | undefined =>
    text.includes('$props(') || (/\bexport let /.test(text) ? false : undefined);
  return usual(opinion) ?? draft.major('svelte') >= 5;
}

const svelte: Dialect = {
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
};

function childOf(prop: Prop, dialect: Dialect, context: Context): string | undefined {
  if (prop.type === 'Snippet') return `{@render ${prop.name}${prop.optional ? '?.' : ''}()}`;
  if (prop.kind === 'data') return `<pre>${dialect.show(`JSON.stringify(${prop.name})`)}</pre>`;
  if (prop.kind !== 'callback') return `<p>${dialect.show(prop.name)}</p>`;
  const call = callOf(context.draft, prop, context.props);
  return call && `<button type="button" ${dialect.click(call, context)}>${buttonLabel(prop)}</button>`;
}

/** The root element's class, and the style block if the neighbours have one. */
function stylingOf({ draft, name, usual }: Context, dialect: Dialect): { attribute: string; block?: string } {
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
    block: `${tag}\n${dialect === svelte ? indent(rule) : rule}\n</style>`,
  };
}

function defaultFolder(draft: Draft, extension: string): string {
  const folder = folderFor(draft, ['components', 'Components']);
  if (extension === 'vue' || draft.exists(folder)) return folder;
  const library = `${draft.sourceFolder}/lib`;
  const isFlat = draft.neighbours.files.some((file) => file === `${library}/${stemOf(file)}.svelte`);
  return isFlat ? library : `${library}/components`;
}

/** A Vue or Svelte component. */
export function planSingleFileComponent(draft: Draft, request: ComponentRequest): PlannedComponent {
  const name = className(request.name);
  const [extension, dialect] = builtWith(draft.pkg, 'svelte') ? ['svelte', svelte] : ['vue', vue];
  const folder = request.directory ? folderFor(draft, [], request.directory) : defaultFolder(draft, extension);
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
  const body = paragraphs(isTyped && lines(typeImports(draft, props, file)), code);
  const tag = `<script${attributes}${isTyped ? ' lang="ts"' : ''}>`;
  const script = code && `${tag}${restyled(`\n${dialect === svelte ? indent(body) : body}\n`, style)}</script>`;
  const { attribute, block } = stylingOf(context, dialect);
  const children = lines(`<h2>${inWords(name)}</h2>`, ...props.map((prop) => childOf(prop, dialect, context)));
  const markup = respaced(dialect.wrap(`<div ${attribute}>\n${indent(children)}\n</div>`), style);
  const isMarkupFirst = usual(({ text }) => (text.includes('<script') ? text.startsWith('<template') : undefined));
  const blocks = [...(isMarkupFirst ? [markup, script] : [script, markup]), block && respaced(block, style)];
  draft.addText(file, blocks.filter(Boolean).join(style.lineEnding.repeat(2)) + style.lineEnding);

  addToBarrels(draft, file, name, { exportStyle: 'default', layout: 'file' });
  if (dialect === vue && !kebabCase(name).includes('-') && draft.dependency('eslint-plugin-vue', '@nuxt/eslint')) {
    draft.notes.push(`The rule vue/multi-word-component-names asks for a name of two words, such as App${name}.`);
  }
  if (request.test || request.story)
    draft.notes.push('No test or story was written: those are generated for React only.');
  return { name, file };
}
