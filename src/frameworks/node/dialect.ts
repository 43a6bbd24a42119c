import { indent, lines } from '../../core/text.ts';
import { express } from '../express/routes.ts';
import { fastify } from '../fastify/routes.ts';
import type { RouteReader } from '../../project/abilities/routes.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import type { UrlPath } from '../../workflows/generate/code/url-path.ts';
import { answerOf, takesBody } from '../../workflows/generate/endpoint.ts';

/** How the file of a new router is written. */
export interface ModuleStyle {
  /** What it is called where it is imported. */
  name: string;
  isTyped: boolean;
  isCommonJs: boolean;
  isDefault: boolean;
}

/** What Express and Fastify spell differently. */
export interface NodeFramework {
  reader: RouteReader;
  /** Ends the name of a router: `usersRouter`. */
  suffix: string;
  pathOf(path: UrlPath, draft: Draft): string;
  handler(receiver: string, method: string, path: string, hasParams: boolean): string;
  module(handlers: (receiver: string) => string, style: ModuleStyle): string;
  mount(receiver: string, prefix: string, name: string): string;
}

function exportLine({ name, isCommonJs, isDefault }: ModuleStyle, local: string): string | undefined {
  if (isCommonJs) return `module.exports = ${isDefault ? local : `{ ${name} }`};`;
  return isDefault ? `export default ${local};` : undefined;
}

export const expressFramework: NodeFramework = {
  reader: express,
  suffix: 'Router',
  pathOf(path, draft) {
    if (draft.major('express') < 5) return path.spelled(() => '*');
    return path.text.replace(/(\/[:*]\w+)\?/g, '{$1}');
  },
  handler(receiver, method, path, hasParams) {
    const answer = answerOf({ params: hasParams && 'req.params', received: takesBody(method) && 'req.body' });
    return `${receiver}.${method.toLowerCase()}('${path}', (${answer.includes('req.') ? 'req' : '_req'}, res) => {
  res${method === 'POST' ? '.status(201)' : ''}.json(${answer});
});`;
  },
  module(handlers, style) {
    const local = style.isDefault ? 'router' : style.name;
    const last = exportLine(style, local);
    return paragraphs(
      style.isCommonJs ? "const { Router } = require('express');" : "import { Router } from 'express';",
      `${last ? '' : 'export '}const ${local} = Router();`,
      handlers(local),
      last,
    );
  },
  mount: (receiver, prefix, name) => `${receiver}.use(${prefix ? `'${prefix}', ` : ''}${name});`,
};

export const fastifyFramework: NodeFramework = {
  reader: fastify,
  suffix: 'Routes',
  pathOf: (path) => path.spelled(() => '*'),
  handler(receiver, method, path, hasParams) {
    const answer = answerOf({ params: hasParams && 'request.params', received: takesBody(method) && 'request.body' });
    const parameters = method === 'POST' ? 'request, reply' : answer.includes('request.') ? 'request' : '';
    return `${receiver}.${method.toLowerCase()}('${path}', async (${parameters}) => {
${indent(lines(method === 'POST' && 'reply.code(201);', `return ${answer};`))}
});`;
  },
  module(handlers, style) {
    const { name, isTyped, isCommonJs, isDefault } = style;
    const prefix = isCommonJs ? '' : isDefault ? 'export default ' : 'export ';
    return paragraphs(
      isTyped && "import type { FastifyInstance } from 'fastify';",
      `${prefix}async function ${name}(fastify${isTyped ? ': FastifyInstance' : ''}) {\n${indent(handlers('fastify'))}\n}`,
      isCommonJs && exportLine(style, name),
    );
  },
  mount: (receiver, prefix, name) => `${receiver}.register(${name}${prefix ? `, { prefix: '${prefix}' }` : ''});`,
};
