import type { Inspector } from '../../../page/framework.ts';
import { unheardEvent } from './emits.ts';
import { vueSteps, type VueNode } from './instance.ts';
import { recordRenders } from './renders.ts';
import { vueTree } from './tree.ts';

export default {
  name: 'vue',
  trace(element, holder) {
    const steps = vueSteps(element, holder);
    return steps && { steps };
  },
  components: { title: 'Vue 3', tree: vueTree },
  handlesClicks: ({ __vnode: vnode }: VueNode) =>
    vnode?.props ? typeof vnode.props.onClick === 'function' : undefined,
  unheardEvent,
  recordRenders,
} satisfies Inspector;
