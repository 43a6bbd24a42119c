import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { indent } from '../../core/text.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { draftedApiRoute } from '../../workflows/generate/code/drafted.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import { inBrackets } from '../../workflows/generate/code/url-path.ts';
import { answerOf, takesBody, type Endpoint } from '../../workflows/generate/endpoint.ts';
import { nuxtRoutes } from './routes.ts';

function eventHandler(method: string, hasParams: boolean): string {
  const hasBody = takesBody(method);
  const answer = answerOf({
    params: hasParams && 'getRouterParams(event)',
    received: hasBody && 'await readBody(event)',
  });
  const body = paragraphs(method === 'POST' && 'setResponseStatus(event, 201);', `return ${answer};`);
  return `export default defineEventHandler(${hasBody ? 'async ' : ''}(${hasBody || hasParams ? 'event' : ''}) => {\n${indent(body)}\n});`;
}

/** One file a method, under `server/api` or, for another path, `server/routes`. */
async function planNuxtApiRoute(draft: Draft, { path: wanted, methods }: Endpoint): Promise<string> {
  if (wanted.parameters.some(({ kind, optional }) => kind === 'parameter' && optional)) {
    throw new ToolError("Nuxt's server has no optional parameter. Add both routes.");
  }
  const { survey, pkg } = draft;
  const setting = (...keys: string[]): string | undefined =>
    survey.text(survey.setting('nuxt', ...keys), keys.join('.'));
  const route = wanted.under(setting('app', 'baseURL') ?? '');
  route.assertFree((await draft.routes(nuxtRoutes)).routes, methods);

  const inSource = `${setting('srcDir') ?? '.'}/server`;
  const server =
    setting('serverDir') ?? pkg.first('server', inSource) ?? (draft.major('nuxt') < 4 ? inSource : 'server');
  const names = wanted.visible.map((segment) => inBrackets({ ...segment, optional: false }));
  const folder = draft.inPackage(path.posix.join(server, names[0] === 'api' ? '' : 'routes', ...names));
  const isIndex = draft.exists(folder) || !names.some((name) => name !== 'api');
  const extension = draft.isTyped(folder) ? 'ts' : 'js';
  for (const method of methods) {
    const file = `${folder}${isIndex ? '/index' : ''}.${method.toLowerCase()}.${extension}`;
    draft.add(file, eventHandler(method, wanted.parameters.length > 0));
  }
  return route.text;
}

export default draftedApiRoute(planNuxtApiRoute);
