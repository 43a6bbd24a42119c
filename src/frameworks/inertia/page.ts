import { ToolError } from '../../core/errors.ts';

export default function refusePage(): never {
  throw new ToolError(
    "With Inertia, routes are the server's. Make the page with generate_react_component, and render it from a route there.",
  );
}
