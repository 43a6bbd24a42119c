import { flag, projectScope, word, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { generatorFor } from '../../workflows/generate/host.ts';
import { generate, generatedText } from './generated.ts';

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
  run: async (args, app, call) =>
    generate(await generatorFor(app, 'apiRoute', args), args, { app, call, label: 'generate_api_route' }),
  text: (data) => generatedText(data, `the route ${data.path}`),
});
