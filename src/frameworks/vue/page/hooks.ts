import type { Hooks } from '../../../page/framework.ts';
import { OWNERS_MARK } from '../../../protocol/runtime.ts';
import { instanceOf } from './instance.ts';

export default {
  // Vue logs the node that it complains of, and in development a node knows its component.
  owners(logged) {
    const node = logged.find((value) => value instanceof Node);
    for (let instance = instanceOf(node); instance; instance = instance.parent ?? undefined) {
      const file = instance.type.__file;
      if (file && !file.includes('node_modules')) return `${OWNERS_MARK}    at ${file}:0`;
    }
    return undefined;
  },
} satisfies Hooks;
