import { cssHint } from '../../../page/dom/names.ts';
import type { Inspector } from '../../../page/framework.ts';
import { delegation } from './delegation.ts';
import { propertyStarting, reactSteps } from './fiber.ts';
import { recordRenders } from './renders.ts';
import { reactTree } from './tree.ts';

export default {
  name: 'react',
  trace(element, holder) {
    const steps = reactSteps(holder);
    if (!steps || holder === element) return steps && { steps };
    const borrowed = `the line of ${cssHint(holder)} around it, whose content React does not render`;
    return holder.matches('html,body') ? undefined : { steps, borrowed };
  },
  components: { title: 'React', tree: reactTree },
  handlesClicks(element) {
    if (propertyStarting(element, '__reactContainer$')) return false;
    const props = propertyStarting(element, '__reactProps$') as { onClick?: unknown } | undefined;
    return props && typeof props.onClick === 'function';
  },
  delegation,
  recordRenders,
} satisfies Inspector;
