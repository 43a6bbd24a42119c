import { ChangeSet } from '../../source/edits/change-set.ts';
import { apiHost } from '../../workflows/generate/api-route-generators.ts';
import { flag, projectScope, word, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { applyGenerated, generatedText } from './generated.ts';

export const generateApiRoute = defineTool({
  name: 'generate_api_route',
  effect: 'write',
  description: 'A JSON API route, wired in: Next, Nuxt, Express, Fastify, Laravel or CodeIgniter.',
  keywords: 'create add endpoint handler controller rest backend',
  input: {
    path: word.describe('The URL path: /api/users/:id'),
    methods: words.optional().describe('Default GET'),
    dryRun: flag,
    ...projectScope,
  },
  async run({ path, methods, dryRun, ...scope }, app, call) {
    const { pkg, plan } = await apiHost(app, scope);
    const changes = new ChangeSet(app);
    const planned = await plan(changes, pkg, { path, methods }, app, call);
    return { ...planned, ...(await applyGenerated(changes, { label: 'generate_api_route', dryRun })) };
  },
  text: (data) => generatedText(data, `the route ${data.path}`),
});
