import { z } from 'zod';
import { text, type Definition } from './kinds.ts';

function baseUrl(fallback: string, help: string): Definition<string> {
  return { kind: 'text', schema: z.url({ protocol: /^https?$/ }), fallback, help };
}

// None has a repository right: a cloned project must not choose the hosts that the server asks, nor where it writes.
export const DOCS_SETTINGS = {
  mdnUrl: baseUrl('https://developer.mozilla.org', 'Where search_mdn asks.'),
  laravelDocsUrl: baseUrl(
    'https://raw.githubusercontent.com/laravel/docs',
    "Serves Laravel's docs as <branch>/<page>.md.",
  ),
  codeigniterDocsUrl: baseUrl(
    'https://raw.githubusercontent.com/codeigniter4/CodeIgniter4',
    "Serves CodeIgniter's user guide as <tag>/user_guide_src/source/<page>.rst.",
  ),
  docsCacheDir: text('path', 'Where downloaded docs are kept. Default: .web-dev-mcp/docs in the workspace.'),
};
