import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import type { ApiRouteRequest } from '../../project/abilities/generators.ts';
import { camelCase, pascalCase } from '../../workflows/generate/casing.ts';

export interface ApiRoute {
  segments: { name: string; isParameter: boolean }[];
  parameters: string[];
  /** In lower case. */
  methods: string[];
  /** `/api/users/:id` gives `UsersByIdController`. */
  controller: string;
}

const METHODS = ['get', 'post', 'put', 'patch', 'delete', 'options'];

export function parseApiRoute({ path, methods = [] }: ApiRouteRequest): ApiRoute {
  const segments = path.split('/').flatMap((segment) => {
    const parameter = /^(?::|\{|\[)([A-Za-z]\w*)[}\]]?$/.exec(segment)?.[1];
    if (parameter) return { name: camelCase(parameter), isParameter: true };
    if (/^\w[\w.-]*$/.test(segment)) return { name: segment, isParameter: false };
    if (segment === '') return [];
    throw new ToolError(
      `${JSON.stringify(clip(segment, 80))} cannot be part of a route. Write a path like /api/users/:id.`,
    );
  });
  const parameters = segments.filter(({ isParameter }) => isParameter).map(({ name }) => name);
  const unusable = parameters.find(
    (name, index) => parameters.indexOf(name) < index || /^(?:this|request)$/.test(name),
  );
  if (unusable) throw new ToolError(`The parameter "${unusable}" is repeated or reserved. Give it another name.`);
  const wanted = [...new Set((methods.length > 0 ? methods : ['get']).map((method) => method.toLowerCase()))];
  const unknown = wanted.find((method) => !METHODS.includes(method));
  if (unknown) throw new ToolError(`The method ${clip(unknown, 20)} is not supported. Use ${METHODS.join(', ')}.`);

  const named = segments[0]?.name === 'api' ? segments.slice(1) : segments;
  const stem = named.map(({ name, isParameter }) => (isParameter ? 'By' : '') + pascalCase(name)).join('');
  return { segments, parameters, methods: wanted, controller: `${/^[A-Z]/.test(stem) ? '' : 'Api'}${stem}Controller` };
}

/** The path, with each parameter as `parameter` writes it, and without a leading slash. */
export function pathOf(segments: ApiRoute['segments'], parameter: (name: string) => string): string {
  return segments.map(({ name, isParameter }) => (isParameter ? parameter(name) : name)).join('/');
}
