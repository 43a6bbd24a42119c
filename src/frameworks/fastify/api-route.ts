import { indent, lines } from '../../core/text.ts';
import { draftedApiRoute } from '../../workflows/generate/code/drafted.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import { answerOf, takesBody } from '../../workflows/generate/endpoint.ts';
import { planNodeApiRoute } from '../node/api-route.ts';
import { exportLine, type ServerDialect } from '../node/dialect.ts';
import { fastifyRoutes } from './routes.ts';

const dialect: ServerDialect = {
  reader: fastifyRoutes,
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

export default draftedApiRoute((draft, endpoint) => planNodeApiRoute(dialect, draft, endpoint));
