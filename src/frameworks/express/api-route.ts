import { draftedApiRoute } from '../../workflows/generate/code/drafted.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import { answerOf, takesBody } from '../../workflows/generate/endpoint.ts';
import { planNodeApiRoute } from '../node/api-route.ts';
import { exportLine, type ServerDialect } from '../node/dialect.ts';
import { expressRoutes } from './routes.ts';

const dialect: ServerDialect = {
  reader: expressRoutes,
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
  bodyNote: (draft) =>
    draft.neighbours.mentioning(/\b(?:use\(\s*|express\.|bodyParser\.)json\(/).length > 0
      ? undefined
      : 'No JSON body parser was found, so req.body is undefined. Add app.use(express.json()) before the routes.',
};

export default draftedApiRoute((draft, endpoint) => planNodeApiRoute(dialect, draft, endpoint));
