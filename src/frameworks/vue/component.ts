import { lines, indent } from '../../core/text.ts';
import type { ComponentRequest } from '../../project/abilities/generators.ts';
import { kebabCase } from '../../workflows/generate/casing.ts';
import { drafted } from '../../workflows/generate/code/drafted.ts';
import { propMembers, type Prop } from '../../workflows/generate/components/props.ts';
import { planSingleFileComponent, type SingleFileDialect } from '../../workflows/generate/components/single-file.ts';

const CONSTRUCTORS: Record<string, string> = { string: 'String', number: 'Number', boolean: 'Boolean' };

function runtimeProps(props: Prop[]): string {
  const entries = props.map(({ name, type, kind, optional }) => {
    const other = kind === 'callback' ? 'Function' : type.endsWith('[]') ? 'Array' : 'null';
    return `  ${name}: { type: ${CONSTRUCTORS[type] ?? other}, ${optional ? 'default: undefined' : 'required: true'} },`;
  });
  return `{\n${entries.join('\n')}\n}`;
}

const dialect: SingleFileDialect = {
  extension: 'vue',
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
  inBlock: (code) => code,
};

export default drafted((draft, request: ComponentRequest) => {
  const { name, file } = planSingleFileComponent(dialect, draft, request);
  if (!kebabCase(name).includes('-') && draft.dependency('eslint-plugin-vue', '@nuxt/eslint')) {
    draft.notes.push(`The rule vue/multi-word-component-names asks for a name of two words, such as App${name}.`);
  }
  return { name, file };
});
