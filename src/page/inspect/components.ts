import inspectors from 'virtual:inspector';
import type { ComponentTree } from '../../protocol/inspection.ts';
import { PageError } from '../dom/page-error.ts';
import { elementOf } from './host.ts';
import { addressOf } from './provenance.ts';
import { TreeBuilder } from './tree-builder.ts';

export function components(ref: string | undefined): ComponentTree {
  const element = ref === undefined ? undefined : elementOf(ref);
  const builder = new TreeBuilder();
  for (const { name, components } of inspectors) {
    const roots = components?.tree(element, builder);
    if (roots) return { framework: name, roots, queries: builder.cached, cut: builder.cut, page: addressOf(document) };
  }
  const known = inspectors.flatMap(({ components }) => components?.title ?? []).join(' or ');
  throw new PageError(
    `No ${known} component renders ${ref ? 'that element' : 'this page'}. browser_inspect_dom finds the source of other elements.`,
  );
}
