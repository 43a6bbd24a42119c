import { ToolError } from '../../core/errors.ts';
import type { CodeGenerator } from '../../project/abilities/generators.ts';
import type { Field } from './fields.ts';

export interface ResourceRequest {
  /** A class name that has been checked. */
  name: string;
  fields: Field[];
  /** For a framework whose projects hold several apps: which. */
  app?: string;
  wireRoutes: boolean;
}

export interface StagedResource {
  /** The URL path of its list. Absent while its routes are not wired in. */
  path?: string;
  /** The shell command that makes its table. */
  migrate: string;
}

export type ResourceGenerator = CodeGenerator<ResourceRequest, StagedResource>;

export function assertNoneReserved(title: string, reserved: string[]): void {
  if (reserved.length === 0) return;
  throw new ToolError(
    `${title} has its own use for ${reserved.map((name) => `"${name}"`).join(', ')}. Choose another name.`,
  );
}
