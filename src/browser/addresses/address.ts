import { decoded } from '../../errors/source-maps/source-paths.ts';
import { CATALOGUES, EDITORIAL, FORMS, VIEWS } from './vocabulary.ts';
import { FORCE, forceOf, isKnownNoun, isNoun, isPlural, strongestOf, wordsOf } from './words.ts';

interface Segment {
  text: string;
  words: string[];
  /** It picks a thing: a number, a hash, an article's title, or what fills a route's parameter. */
  isValue: boolean;
}

const ID = /^(?:\d[\d.-]*|(?=.*\d)[\da-f-]{8,}|[A-Za-z]{1,4}[-_]?\d+|(?=.*\d.*\d)[\dA-Za-z]{12,})$/;
const YEAR = /^(?:19|20)\d\d$/;
const LOCALE = /^(?:en|de|fr|es|it|pt|nl|pl|ru|ja|zh|ko|tr|sv|cs)(?:[-_][a-z]{2})?$/i;
const PASSWORD_FORM = /^(?:(?:reset|confirm|change|update) password|password (?:reset|confirm|change)|verify email)$/;
/** With an id, as in `/users/6/login`, these act. */
const ENTRANCE = /^(?:login|signin|signup|register|forgot password)$/;
const SWEEPING = /^(?:all|as|everything|now|selected|this)$/;

const TOKEN_KEY = /token|nonce|csrf|xsrf|sesskey|signature|^(?:sig|hash|hmac|key|code|otp|secret|_method)$/i;
const ACTION_KEY = /^(?:action|act|do|op|operation|cmd|command|task|method|mode|func|fn)$/i;
const ID_KEY = /^(?:id|uuid|slug|\w+_id|[a-z]+Id)$/;
/** Their values are a visitor's own words, or another address. */
const TEXT_KEY =
  /^(?:q|s|query|search|term|keywords?|tag|cursor|after|before|utm_\w+|ref|next|(?:redirect|return|callback)\w*)$/i;
const VIEW_KEY =
  /^(?:p|pg|paged?|\w+_page|page\W?\w+\W?|perpage|limit|offset|skip|start|size|sort\w*|order(?:_?by)?|dir|direction|filter.*|tab|view|section|category|cat|type|status|author|from|to|date|year|month|week|day|lang|locale|v)$/i;

/** What the words and the shape of an address say of it. */
export class Address {
  private readonly segments: Segment[];
  private readonly query: [key: string, value: string][];

  /** `pattern` is that of the route which answers it, if one is known. */
  constructor(path: string, pattern = '') {
    const [pathname = '', search = ''] = path.split(/\?(.*)/s);
    const split = (text: string): string[] => text.split('/').filter((part) => part && part !== '#');
    const [parts, slots] = [split(pathname), split(pattern)];
    this.query = [...new URLSearchParams(search)];
    this.segments = parts.flatMap((part, index) => {
      const text = decoded(part).replace(/\.(?:html?|php|aspx?|jsp)$/i, '');
      if (index === 0 && LOCALE.test(text)) return [];
      const words = wordsOf(text);
      const slot = slots.length === parts.length ? slots[index] : undefined;
      // A parameter may well hold the action: /users/:id/:what.
      const fillsSlot = slot?.startsWith(':') && !ACTION_KEY.test(slot.slice(1)) && !isOrder(words);
      const isId = ID.test(text) && strongestOf(words) < FORCE.changing;
      return [{ text, words, isValue: isId || fillsSlot || (!slot && isTitle(text, parts.slice(0, index))) }];
    });
  }

  /** It points at one thing, as most actions do. */
  get hasArgument(): boolean {
    return this.segments.some(({ isValue }) => isValue) || this.query.some(([key]) => ID_KEY.test(key));
  }

  get hasToken(): boolean {
    return this.query.some(([key]) => TOKEN_KEY.test(key));
  }

  /** For an address that is known to have shown a page: whether it may have done more than that. */
  get mayAct(): boolean {
    const isObscure = this.hasArgument && !this.readsAsPage;
    const isCallback = this.segments.some(({ words }) => words.some((word) => /^(?:callback|magic|token)$/.test(word)));
    return this.force > FORCE.none || this.hasToken || !this.hasPlainQuery || isObscure || isCallback;
  }

  /** `/posts/12` or `/blog/a-title`: by every convention, reading it changes nothing. */
  get isResource(): boolean {
    const [parent, last] = this.segments.slice(-2);
    return last?.isValue === true && this.query.length === 0 && parent?.words.every(isNoun) === true;
  }

  get isEditorial(): boolean {
    return this.isResource && this.segments.some(({ text }) => EDITORIAL.has(text));
  }

  /** It ends in `edit`, `settings` or the like. */
  get isView(): boolean {
    const last = this.segments.at(-1)?.words.join(' ') ?? 'home';
    return VIEWS.has(last) || this.isForm || (ENTRANCE.test(last) && !this.hasArgument);
  }

  /** It ends in a word that is known to name a page, and points at no one thing. */
  get isWellKnown(): boolean {
    return !this.hasArgument && (this.isView || this.segments.at(-1)?.words.every(isKnownNoun) === true);
  }

  /** That of the strongest verb in it. */
  get force(): number {
    const named = this.segments.filter(({ isValue }) => !isValue).map(({ words }) => words);
    if (this.isForm) named.pop();
    // `/store/products` and `/archive/2024` are sections.
    const [first = [], second = []] = named;
    const isSection = second.some(isPlural) || YEAR.test(this.segments[1]?.text ?? '');
    if (/^(?:store|archive)$/.test(first.join(' ')) && isSection) named.shift();
    const asked = this.query.flatMap(([key, value]) => {
      if (TEXT_KEY.test(key)) return [];
      return [
        ...(VIEW_KEY.test(key) ? [] : wordsOf(key)),
        ...(/^(?:sort|order|filter)/i.test(key) ? [] : wordsOf(value)),
      ];
    });
    const isOrdered = this.query.some(([key, value]) => ACTION_KEY.test(key) && !VIEWS.has(value.toLowerCase()));
    return Math.max(strongestOf([...named.flat(), ...asked]), isOrdered ? FORCE.changing : FORCE.none);
  }

  /** Its query only picks, sorts or pages what is shown. */
  get hasPlainQuery(): boolean {
    return this.query.every(([key, value]) => {
      if (TEXT_KEY.test(key) || ID_KEY.test(key) || ACTION_KEY.test(key)) return true;
      // `/orders/6?status=paid` may set what `/orders?status=paid` filters by.
      const mayBeSet = this.hasArgument && !/^(?:tab|sort|order|dir)/i.test(key) && !wordsOf(value).every(isNoun);
      return VIEW_KEY.test(key) && !mayBeSet;
    });
  }

  /** It is made of nouns, values and views, in the order that pages have them. */
  get readsAsPage(): boolean {
    const { segments } = this;
    const firstValue = segments.findIndex(({ isValue }) => isValue);
    return segments.every(({ text, words, isValue }, index) => {
      const isLast = index === segments.length - 1;
      if (isValue || (isLast && this.isView)) return true;
      if (firstValue >= 0 && index > firstValue)
        return words.every(isNoun) && words.some((word) => isPlural(word) || VIEWS.has(word));
      // A section may have any name, if what is shown of it is plainly a page.
      const next = segments[index + 1];
      const isSection = next && (!this.hasArgument || next.words.some(isPlural));
      return words.every(isNoun) || isSection === true || (text === 'archive' && YEAR.test(next?.text ?? ''));
    });
  }

  /** One name below the root, as in `/pricing`, with nothing to act on. */
  get isTopLevel(): boolean {
    const [only, ...others] = this.segments;
    const isPhrase = /\p{Ll}\p{Lu}/u.test(only?.text ?? '') || only?.words.some((word) => SWEEPING.test(word));
    return others.length === 0 && !this.hasArgument && !isPhrase;
  }

  /** `/artikel/6` or `/users/ada`: a page if its link names the thing, and not what is done to it. */
  get mayBeItem(): boolean {
    const { segments } = this;
    const [parent, last] = segments.slice(-2);
    if (!parent || !last || segments.slice(0, -1).some(({ isValue }) => isValue)) return false;
    return last.isValue || parent.words.every(isNoun);
  }

  private get isForm(): boolean {
    if (this.hasArgument && this.segments.at(-1)?.text !== 'create') return false;
    const [last = [], parent] = this.segments.map(({ words }) => words).toReversed();
    if ([last, [...(parent ?? []), ...last]].some((words) => PASSWORD_FORM.test(words.join(' ')))) return true;
    const [verb = '', ...object] = last;
    if (!FORMS.has(verb) || this.query.length > 0) return false;
    if (!/^(?:add|create|upload)$/.test(verb)) return !parent && object.length === 0;
    // `/backups/create` makes one.
    const things = object.length > 0 ? object : (parent ?? []);
    return things.every((word) => isNoun(word) && !forceOf(word.replace(/s$/, '')));
  }
}

/** `approve` or `delete-all`, as against a name or a title. */
function isOrder(words: string[]): boolean {
  const [verb = '', object = ''] = words;
  return forceOf(verb) >= FORCE.changing && (words.length <= 2 || SWEEPING.test(object));
}

function isTitle(text: string, above: string[]): boolean {
  const words = wordsOf(text);
  const parent = above.at(-1) ?? '';
  if (above.includes('admin') || /\p{Ll}\p{Lu}/u.test(text) || isKnownNoun(text) || isOrder(words)) return false;
  if (words.length < 3)
    return (CATALOGUES.has(parent) || (EDITORIAL.has(parent) && words.length === 2)) && !strongestOf(words);
  // What follows `/posts/12` is no title, whereas what follows `/blog/2024/05` is.
  if (above.some((part) => ID.test(part)) && !above.some((part) => YEAR.test(part) || part === 'questions'))
    return false;
  // `/posts/publish-scheduled-drafts` is as likely an order.
  const isTerse = words.length === 3 && forceOf(words[0] ?? '') > 0 && !/^(?:an?|the|your|my)$/.test(words[1] ?? '');
  return above.some((part) =>
    EDITORIAL.has(part) ? !isTerse || CATALOGUES.has(part) : CATALOGUES.has(part) && !isTerse,
  );
}
