import type { App } from '../../core/app.ts';
import type { ComponentNode, QueryState } from '../../protocol/inspection.ts';
import type { PageDriver } from '../driver.ts';
import { inspectModule } from './inspect-element.ts';
import { writtenName } from './source/element-source.ts';
import { Tracer } from './tracer.ts';

export interface Component extends Omit<ComponentNode, 'step' | 'writes' | 'children'> {
  name: string;
  server?: boolean;
  /** Of its own code, and a line there that it renders. For one that writes no tag of the user's, where it is used. */
  file?: string;
  line?: number;
  isUse?: boolean;
  children: Component[];
  /** How many components lie below it, beyond the depth that was asked for. */
  deeper?: number;
}

export interface Components {
  framework: string;
  components: Component[];
  queries: QueryState[];
  cut: boolean;
  /** No component could be traced to the user's source, so those of libraries are listed too. */
  untraced: boolean;
}

const sizeOf = (components: Component[]): number =>
  components.reduce((sum, { children }) => sum + 1 + sizeOf(children), 0);

function cutAt(depth: number, components: Component[]): Component[] {
  return components.map((component) =>
    depth > 1
      ? { ...component, children: cutAt(depth - 1, component.children) }
      : { ...component, children: [], deeper: sizeOf(component.children) || undefined },
  );
}

/** The components that the user wrote or uses, without the layers that frameworks wrap around them. */
export async function componentTree(
  app: App,
  driver: PageDriver,
  selector: string | undefined,
  depth: number,
): Promise<Components> {
  const ref = selector === undefined ? undefined : (await driver.call('locate', selector)).ref;
  const { framework, roots, queries, cut, page } = await inspectModule.call({ driver, ref }, 'components', ref);
  const { elements } = new Tracer(app);
  async function convert(nodes: ComponentNode[], keepAll: boolean): Promise<Component[]> {
    const converted = nodes.map(async ({ step, writes, children: below, ...rest }): Promise<Component[]> => {
      const [used, own] = await Promise.all([elements.placeOf(step, page), writes && elements.placeOf(writes, page)]);
      const children = await convert(below, keepAll);
      if (!used && !own && !keepAll) return children;
      const { file, line } = own ?? used ?? {};
      return [
        {
          name: writtenName(step.tag, used),
          server: step.server,
          file,
          line,
          isUse: !own && file !== undefined,
          ...rest,
          children,
        },
      ];
    });
    return (await Promise.all(converted)).flat();
  }
  const traced = await convert(roots, false);
  const untraced = traced.length === 0;
  return {
    framework,
    components: cutAt(depth, untraced ? await convert(roots, true) : traced),
    queries,
    cut,
    untraced,
  };
}
