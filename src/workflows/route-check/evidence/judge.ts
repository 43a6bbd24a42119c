import { Address } from '../../../browser/addresses/address.ts';
import { FORCE, strongestOf, wordsOf } from '../../../browser/addresses/words.ts';
import type { Route } from '../../../project/abilities/routes.ts';
import type { Sources } from '../../../source/syntax/sources.ts';
import type { Conduct } from './handler-code.ts';
import { forceOfLink, isButtonLike, isGuarded, type PageLink } from './link.ts';
import { conductOf } from './route-conduct.ts';

export const DOUBTS = {
  name: 'named like an action',
  link: 'its link looks like an action',
  token: 'carries a token',
  code: 'its code may change data',
  download: 'may be a download',
  unknown: 'not known to be a page',
} as const;

export type Doubt = (typeof DOUBTS)[keyof typeof DOUBTS];

const DOWNLOAD = /\/(?:download|export)(?:[/?]|$)/i;

/** The words of a route's name and of its handler's, without those of the class or the section that they are in. */
function namesOf({ name = '', handler = '' }: Route): string[] {
  const last = (text: string): string => (text.includes('/') ? '' : (text.split(/[.:@#]/).at(-1) ?? ''));
  return [...wordsOf(last(name)), ...wordsOf(last(handler))];
}

/** Whether a link shows the name of the thing that it leads to, where an action's would show the verb of its path. */
function namesItem({ labels: [label = ''], place }: PageLink, path: string): boolean {
  const words = wordsOf(label);
  const [last = '', parent = ''] = path
    .replace(/\/?(?:\?.*)?$/s, '')
    .split('/')
    .toReversed();
  if (words.some((word) => wordsOf(parent).includes(word) && /\d/.test(last))) return false;
  // A name has capitals, as in "Ada Lovelace", and a title has several words. A command seldom has either.
  const isName = /^\p{Lu}\S* \p{Lu}/u.test(label) && words.length > wordsOf(last).length;
  return place === 'heading' || isName || (words.length > 2 && wordsOf(last).length > 2);
}

/** Decides whether an address is a page. Something must speak for it, and nothing stronger against it. */
export class Judge {
  private readonly conducts = new Map<Route, Conduct>();

  constructor(private readonly sources: Sources) {}

  /** Its code is known to do nothing but show a page. */
  isProven(route: Route | undefined): boolean {
    return this.conductOf(route) === 'shows';
  }

  /** Why it should not be opened unasked. `links` are all that were seen to lead there. */
  doubtAbout(path: string, route: Route | undefined, links: PageLink[]): Doubt | undefined {
    if (path === '/') return undefined;
    const address = new Address(path, route?.path);
    const isProven = this.isProven(route);
    const against = this.objectionTo(path, route);
    if (against) return against;
    if (address.hasToken) return DOUBTS.token;
    if (DOWNLOAD.test(path)) return DOUBTS.download;

    const isEvident = isProven || address.isView || address.isWellKnown;
    const tolerated = address.isView || isProven ? FORCE.changing : isEvident ? FORCE.command : FORCE.none;
    const plain = links.filter(
      (link) =>
        !isGuarded(link) &&
        (isEvident || !isButtonLike(link)) &&
        forceOfLink(link, isProven || address.isEditorial) <= tolerated,
    );
    // A resource's "Delete" link has the address of its page, and differs in the method alone.
    const isOutvoted = plain.length > 0 && (isEvident || address.isResource);
    if (plain.length < links.length && !isOutvoted) return DOUBTS.link;

    if (isProven) return undefined;
    if (route?.kind === 'api' || !address.hasPlainQuery) return DOUBTS.unknown;
    const isPage =
      address.readsAsPage ||
      (address.isTopLevel &&
        !plain.some(({ place, styling }) => place === 'row' || /\b(?:btn|button)\b/.test(styling))) ||
      plain.some(
        (link) => (link.place === 'navigation' && !address.hasArgument) || (address.mayBeItem && namesItem(link, path)),
      );
    return isPage ? undefined : DOUBTS.unknown;
  }

  /** The app itself sends its visitors there, which counts for it unless it does something unknown to one thing. */
  doubtAboutRedirect(path: string, route: Route | undefined): Doubt | undefined {
    const address = new Address(path, route?.path);
    const isObscure = address.hasArgument && !address.readsAsPage && !address.mayBeItem && !this.isProven(route);
    return this.objectionTo(path, route) ?? (isObscure ? DOUBTS.unknown : undefined);
  }

  private objectionTo(path: string, route: Route | undefined): Doubt | undefined {
    if (path === '/') return undefined;
    const address = new Address(path, route?.path);
    const conduct = this.conductOf(route);
    if (address.force > (conduct === 'shows' ? FORCE.command : FORCE.none)) return DOUBTS.name;
    if (conduct === 'changes') return DOUBTS.code;
    const tolerated = conduct === 'shows' || address.isView ? FORCE.changing : FORCE.command;
    return route && strongestOf(namesOf(route)) > tolerated ? DOUBTS.name : undefined;
  }

  private conductOf(route: Route | undefined): Conduct {
    if (!route) return 'unclear';
    const conduct = this.conducts.get(route) ?? conductOf(route, this.sources);
    this.conducts.set(route, conduct);
    return conduct;
  }
}
