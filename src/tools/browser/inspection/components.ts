import { componentTree, type Component, type Components } from '../../../browser/inspection/component-tree.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { placeText } from '../../../core/diagnostic.ts';
import { firstLines, indent, lines } from '../../../core/text.ts';
import type { QueryState } from '../../../protocol/inspection.ts';
import { count } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { lateText } from '../effects-text.ts';
import { selector, tabScope } from '../shared.ts';

const QUERIES_SHOWN = 20;

/** `told` are those that the reply has shown already, whose data is not repeated. */
function queriesText(queries: QueryState[], told: Set<string>): string {
  const texts = queries.map((query) => {
    const { kind, key, status, data, error } = query;
    const isTold = told.has(JSON.stringify(query));
    told.add(JSON.stringify(query));
    return [kind, key, status, error, data && (isTold ? 'data as above' : `data ${data}`)].filter(Boolean).join(' ');
  });
  return firstLines(texts, QUERIES_SHOWN);
}

function componentText(component: Component, told: Set<string>): string {
  const { name, server, key, ref, props, state, deeper, repeats, children } = component;
  const parts = [
    name,
    server && '(server)',
    key !== undefined && `key ${JSON.stringify(key)}`,
    component.isUse && 'used at',
    placeText(component),
    ref,
    props && `props ${props}`,
    state && `state ${state}`,
    deeper && `(${deeper} below: raise depth)`,
  ];
  return lines(
    parts.filter(Boolean).join(' '),
    indent(
      lines(
        queriesText(component.queries ?? [], told),
        children.map((child) => componentText(child, told)),
      ),
    ),
    repeats !== undefined && `… ${repeats} more ${name}`,
  );
}

function treeText({ components, queries }: Components): string {
  const told = new Set<string>();
  const tree = components.map((component) => componentText(component, told));
  const others = queries.filter((query) => !told.has(JSON.stringify(query)));
  return lines(tree, others.length > 0 && `in the query cache:\n${indent(queriesText(others, told))}`);
}

export const browserComponents = defineTool({
  name: 'browser_components',
  effect: 'read',
  description:
    'The React or Vue component tree with props, state and files; with a selector, from the component that renders it.',
  keywords: 'hooks useState devtools hierarchy tanstack query swr cache',
  input: { selector: selector.optional(), depth: count(8, 100), ...tabScope },
  aliases: { components: {} },
  run: ({ tab, selector: target, depth }, app, call) =>
    app
      .use(Tabs)
      .get(tab, call.caller)
      .look(call, (driver) => componentTree(app, driver, target, depth)),
  text: (data) =>
    lines(
      lateText(data),
      data.untraced && 'No component was traced to your source: a production build, or code outside the workspace.',
      treeText(data),
      data.cut && '[cut; narrow with selector]',
    ),
});
