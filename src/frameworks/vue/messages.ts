import { mismatchText } from '../../errors/messages.ts';
import type { MessageFacts } from '../../project/abilities/messages.ts';
import { withTemplateLine } from './template-line.ts';

function vueMismatch(message: string): string | undefined {
  const sides =
    /Hydration [\w ]*mismatch(?: (?:on|in) <([\w-]+))?[^]*?rendered on server:(.*)\n\s*- expected on client:(.*)/;
  const [found, tag, server = '', client = ''] = sides.exec(message) ?? [];
  return found && mismatchText(tag, server, client);
}

export const vueMessages: MessageFacts = {
  advice: [/\n\s*If this is a native custom element[^]*/],
  reword: vueMismatch,
  echo: /^\[Vue warn\]: Unhandled error during/,
  follows: (effect, cause) =>
    (effect.includes('server rendered "#comment"') && cause.includes('Failed to resolve component')) ||
    (effect.startsWith('Hydration completed but') && cause.startsWith('Hydration mismatch')),
  graveWarning:
    /^\[Vue warn\]:? (?:Hydration|Failed to resolve|Property .* was accessed during render|Missing required prop|Invalid vnode type|injection .* not found|Set operation on key)/,
  // Vue Router and Nuxt warn with a code, advice, and then the error itself.
  caught: /^\[[A-Z_]+\d+\] [^]*?╰▶[^]*? (\w*Error: [^]*)/,
  placeInFile: withTemplateLine,
};
