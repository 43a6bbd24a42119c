import { z } from 'zod';
import { FORCE, forceOf, strongestOf, wordsOf } from '../../../browser/addresses/words.ts';

export const pageLink = z.object({
  url: z.string(),
  /** Its text, then its `aria-label` and `title`, and those of the pictures in it. */
  labels: z.array(z.string()),
  attributes: z.record(z.string(), z.string()),
  /** Its own classes, and the classes and names of its icons. */
  styling: z.string(),
  place: z.enum(['heading', 'navigation', 'row', 'text']),
});

export type PageLink = z.infer<typeof pageLink>;

/** Runs in the page, and gives a `PageLink` for each link within the app. */
export const READ_LINKS = `() => [...document.querySelectorAll('a[href]')]
  .filter((link) => link.origin === location.origin && link.href.length < 300 && !/^#(?!\\/)/.test(link.getAttribute('href')))
  .slice(0, 600)
  .map((link) => {
    const parts = [link, ...[...link.querySelectorAll('*')].slice(0, 8)];
    const values = (...names) => parts.flatMap((part) => names.map((name) => part.getAttribute(name) ?? ''));
    const labels = [link.textContent, ...values('aria-label', 'title', 'alt', 'data-bs-title', 'data-tooltip')];
    const attributes = [...link.attributes].filter(({ name }) => !/^(?:href|class|style|title|data-v-.*)$/.test(name));
    const icons = [...link.querySelectorAll('use, img')].map((icon) => (icon.getAttribute('href') ?? icon.getAttribute('xlink:href') ?? icon.getAttribute('src') ?? '').slice(-30));
    const heading = 'h1, h2, h3, h4';
    return {
      url: link.href,
      labels: labels.map((label) => label.replace(/\\s+/g, ' ').trim().slice(0, 80)).filter(Boolean).slice(0, 4),
      attributes: Object.fromEntries(attributes.slice(0, 12).map(({ name, value }) => [name.slice(0, 40), value.slice(0, 120)])),
      styling: [...icons, ...values('id', 'data-icon', 'data-lucide', 'data-feather', 'class')].join(' ').replace(/\\S*:\\S*|\\s+/g, ' ').trim().slice(0, 240),
      place: link.closest(heading) || link.querySelector(heading) ? 'heading' : link.closest('td, form') ? 'row'
        : link.closest('nav, header, footer, aside, [role=navigation]') ? 'navigation' : 'text',
    };
  })`;

const GUARDING = /confirm|^(?:data-)?(?:hx|up|ic)-(?:post|put|patch|delete)|^wire:click|^data-(?:remote|ajax|request)$/;
const METHOD = /(?:^|-)(?:method|verb)$/;
const SCRIPTED =
  /^(?:on|@|x-on:|v-on:|ng-)click|^(?:data-)?hx-(?!boost)|^wire:(?!navigate|key|current)|^data-(?:action|(?:bs-)?toggle)$/;
const SENDING = /confirm|prompt|sure|submit|fetch|ajax|post\b|swal/i;
const ALARMING =
  /\b(?:danger|destructive|delete|destroy|remove|trash|bin|ban|logout|signout|confirm|power off|xmark)\b/;
const SYMBOL = /^[×✕✖✗✘❌✓✔✅☐☑★☆♥♡❤👍👎⛔🚫↻⟳x]\p{M}?$|🗑/iu;

/** A click on it does more than follow it: it asks first, uses another method, or sends something. */
export function isGuarded({ attributes }: PageLink): boolean {
  return Object.entries(attributes).some(([name, value]) => {
    if (METHOD.test(name)) return value.toLowerCase() !== 'get';
    return (
      GUARDING.test(name) ||
      (SCRIPTED.test(name) && (SENDING.test(value) || strongestOf(wordsOf(value)) > FORCE.changing))
    );
  });
}

/** It bears a mark that actions often have and pages sometimes do. */
export function isButtonLike({ attributes }: PageLink): boolean {
  const { rel = '', role } = attributes;
  return (
    rel.includes('nofollow') ||
    /^(?:button|switch)$/.test(role ?? '') ||
    Object.keys(attributes).some((name) => SCRIPTED.test(name))
  );
}

function forceOfLabel(label: string, mayBeTitle: boolean): number {
  if (SYMBOL.test(label)) return FORCE.changing;
  const words = wordsOf(label);
  if (words.length > 2 && /^(?:how|why|what|when)$/.test(words[0] ?? '')) return FORCE.none;
  if (words.length === 2 && words[1] === 'now') return Math.max(FORCE.command, forceOf(words[0] ?? ''));
  const isSentence = words.length > 2 || (words.length === 1 && label.length > 8 && /[^\0-\u052f]/.test(label));
  if (mayBeTitle && isSentence && !/^(?:this|all|as)$/.test(words[1] ?? '')) return FORCE.none;
  // In many languages the verb comes last, and in English an adverb may come first.
  const later = words.length <= 3 ? strongestOf(words) : Math.max(forceOf(words[1] ?? ''), forceOf(words.at(-1) ?? ''));
  const isLaterAnOrder = later >= (words.length <= 2 ? FORCE.changing : FORCE.destructive);
  return Math.max(forceOf(words[0] ?? ''), isLaterAnOrder ? later : FORCE.none);
}

/** How surely what a person sees of it is an order. Where it `mayBeTitle`, a sentence is not one. */
export function forceOfLink({ labels, styling, place }: PageLink, mayBeTitle: boolean): number {
  const seen = labels.map((label) => forceOfLabel(label, mayBeTitle || place === 'heading'));
  return Math.max(ALARMING.test(wordsOf(styling).join(' ')) ? FORCE.changing : FORCE.none, ...seen);
}
