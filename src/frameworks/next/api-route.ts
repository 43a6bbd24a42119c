import { TEST_FILE } from '../../core/file-kinds.ts';
import { indent, lines } from '../../core/text.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { draftedApiRoute } from '../../workflows/generate/code/drafted.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import { answerOf, takesBody, type Endpoint } from '../../workflows/generate/endpoint.ts';
import { awaitsParams, nextRouter, pagesFile, paramsParameter, routedEnding, routeFolder } from './folders.ts';
import { nextRoutes } from './routes.ts';

function routeHandler(draft: Draft, { path }: Endpoint, method: string, isTyped: boolean): string {
  const hasParams = path.parameters.length > 0;
  const hasBody = takesBody(method);
  const request = `${hasBody ? '' : '_'}request${isTyped ? ': Request' : ''}`;
  const parameters = hasParams ? [request, paramsParameter(draft, path, isTyped)] : hasBody ? [request] : [];
  const answer = answerOf({
    params: hasParams && (awaitsParams(draft) ? 'await params' : 'params'),
    received: hasBody && 'received',
  });
  const body = paragraphs(
    hasBody &&
      `const received${isTyped ? ': unknown' : ''} = await request.json().catch(() => undefined);
if (received === undefined) {
  return Response.json({ error: 'The body must be JSON' }, { status: 400 });
}`,
    `return Response.json(${answer}${method === 'POST' ? ', { status: 201 }' : ''});`,
  );
  return `export ${body.includes('await ') ? 'async ' : ''}function ${method}(${parameters.join(', ')}) {\n${indent(body)}\n}`;
}

function pagesHandler({ path, methods }: Endpoint, isTyped: boolean): string {
  const cases = methods.map((method) => {
    const answer = answerOf({
      params: path.parameters.length > 0 && 'req.query',
      received: takesBody(method) && 'req.body',
    });
    return `case '${method}':\n  res.status(${method === 'POST' ? 201 : 200}).json(${answer});\n  break;`;
  });
  const otherwise = `default:\n  res.setHeader('Allow', '${methods.join(', ')}');\n  res.status(405).json({ error: 'Method not allowed' });`;
  const body = `switch (req.method) {\n${indent(lines(cases, otherwise))}\n}`;
  return paragraphs(
    isTyped && "import type { NextApiRequest, NextApiResponse } from 'next';",
    `export default function handler(${isTyped ? 'req: NextApiRequest, res: NextApiResponse' : 'req, res'}) {\n${indent(body)}\n}`,
  );
}

/** A route handler, or more methods for one that exists; under the Pages Router, an API route. */
async function planNextApiRoute(draft: Draft, endpoint: Endpoint): Promise<string> {
  const router = nextRouter(draft, endpoint.path);
  const path = router.kind === 'pages' ? endpoint.path.under('/api') : endpoint.path;
  const route = path.under(router.basePath);
  const folder = routeFolder(router, path);
  const existing = draft.neighbours.files.find((file) => file.startsWith(`${folder}/route.`) && !TEST_FILE.test(file));
  const source = router.kind === 'app' && existing ? draft.neighbours.read(existing) : undefined;
  route.assertFree((await draft.routes(nextRoutes)).routes, source && endpoint.methods);

  const isTyped = existing ? /\.tsx?$/.test(existing) : draft.isTyped(folder);
  const ending = routedEnding(draft, isTyped ? 'ts' : 'js');
  const handlers = paragraphs(...endpoint.methods.map((method) => routeHandler(draft, endpoint, method, isTyped)));
  if (router.kind === 'pages') draft.add(pagesFile(draft, folder, ending), pagesHandler(endpoint, isTyped));
  else if (source) draft.edit(source).append(handlers);
  else draft.add(`${folder}/route.${ending}`, handlers);
  return route.text;
}

export default draftedApiRoute(planNextApiRoute);
