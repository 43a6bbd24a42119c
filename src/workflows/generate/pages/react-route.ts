import { ToolError } from '../../../core/errors.ts';
import { reactRouterFramework } from '../../../frameworks/react-router-framework/routes.ts';
import { reactRouter } from '../../../frameworks/react-router/routes.ts';
import { tanStack } from '../../../frameworks/tanstack-router/routes.ts';
import { next } from '../../../frameworks/next/routes.ts';
import type { RouteReader } from '../../../project/abilities/routes.ts';
import type { Draft } from '../code/draft.ts';
import { planNextPage } from '../../../frameworks/next/page.ts';
import { planFrameworkRoute } from '../../../frameworks/react-router-framework/page.ts';
import { planReactRouterRoute } from '../../../frameworks/react-router/page.ts';
import { planTanStackRoute } from '../../../frameworks/tanstack-router/page.ts';
import type { PageRequest } from '../../../frameworks/react/view.ts';

/** Each gives the path that the page answers at. The first that applies takes the route. */
const ROUTERS: [RouteReader, (draft: Draft, request: PageRequest) => Promise<string>][] = [
  [next, planNextPage],
  [reactRouterFramework, planFrameworkRoute],
  [tanStack, planTanStackRoute],
  [reactRouter, planReactRouterRoute],
];

export function planReactRoute(draft: Draft, request: PageRequest): Promise<string> {
  const { pkg } = draft;
  const plan = ROUTERS.find(([reader]) => reader.applies(pkg))?.[1];
  if (plan) return plan(draft, request);
  if (pkg.uses('inertia')) {
    throw new ToolError(
      "With Inertia, routes are the server's. Make the page with generate_react_component, and render it from a route there.",
    );
  }
  throw draft.notUnderstood(
    `${pkg.name} has no router: install one with add_dependency {packages: ["react-router"]}.`,
    `<BrowserRouter>\n  <Routes>\n    <Route path="/" element={<App />} />\n  </Routes>\n</BrowserRouter>\n// around the app, then repeat this call`,
  );
}
