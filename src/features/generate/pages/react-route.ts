import { ToolError } from '../../../core/errors.ts';
import { reactRouterFramework } from '../../routes/readers/react-router-framework.ts';
import { reactRouter } from '../../routes/readers/react-router.ts';
import { tanStack } from '../../routes/readers/tanstack.ts';
import { next } from '../../routes/readers/next.ts';
import type { RouteReader } from '../../routes/route.ts';
import type { Draft } from '../code/draft.ts';
import { planNextPage } from './next.ts';
import { planFrameworkRoute } from './react-router-framework.ts';
import { planReactRouterRoute } from './react-router.ts';
import { planTanStackRoute } from './tanstack.ts';
import type { PageRequest } from './view.ts';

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
