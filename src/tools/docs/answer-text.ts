import { lines, listed } from '../../core/text.ts';
import type { Answer } from '../../workflows/docs/answer.ts';
import type { BrowserSupport } from '../../workflows/docs/web/browser-support.ts';

export function answerText({ results, related, unmatched = [] }: Omit<Answer, 'unmatched'> & Partial<Answer>): string {
  if (results.length === 0) return 'No section matches. Try other words, or the name of a function or option.';
  return lines(
    unmatched.length > 0 && `Partial match: nothing below mentions ${listed(unmatched, 6)}.`,
    results.map(({ title, source, text }) => `\n## ${title ? `${title} ` : ''}(${source})\n${text}`),
    related.length > 0 && '\nAlso:',
    related.map(({ title, source }) => `- ${title} (${source})`),
  );
}

/** A mobile browser is named only where it differs from its desktop one. */
export function supportText({ feature, baseline, since, browsers, discouraged }: BrowserSupport): string {
  const versions = Object.entries(browsers)
    .filter(([name, version]) => !name.includes('_') || version !== browsers[name.replace(/_.*/, '')])
    .map(([name, version]) => `${name} ${version ?? 'no'}`);
  const verdict = baseline === 'limited' ? 'not Baseline' : `Baseline ${baseline}, in all core browsers since ${since}`;
  return lines(`${feature}: ${verdict} (${versions.join(', ')})`, discouraged && `Discouraged: ${discouraged}`);
}
