import type { ComponentTree } from '../../../protocol/inspection.ts';
import { elementOf } from '../host.ts';
import { addressOf } from '../provenance.ts';
import { reactTree } from './react-tree.ts';
import { TreeBuilder } from './tree.ts';
import { vueTree } from './vue-tree.ts';

export function components(ref: string | undefined): ComponentTree {
  const element = ref === undefined ? undefined : elementOf(ref);
  const builder = new TreeBuilder();
  const react = reactTree(element, builder);
  const roots = react ?? vueTree(element, builder);
  return {
    framework: react ? 'react' : roots && 'vue',
    roots: roots ?? [],
    cut: builder.cut,
    page: addressOf(document),
  };
}
