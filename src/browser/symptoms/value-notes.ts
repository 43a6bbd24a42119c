import type { App } from '../../core/app.ts';
import { placeText, type Place } from '../../core/diagnostic.ts';
import type { Note } from '../../core/note.ts';
import { literalPattern, oneLine } from '../../core/text.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { parseStack } from '../../errors/frames/javascript.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import type { Provenance } from '../../protocol/inspection.ts';
import { BODY_LIMIT } from '../../protocol/runtime.ts';
import { neighboursOf, phraseOf, TITLE, type OddValue } from '../../protocol/symptoms.ts';
import { ElementSources, type ElementSource } from '../inspection/source/element-source.ts';
import { ProjectTexts } from '../inspection/source/project-texts.ts';
import { constantBehind, isBuiltAt, jsxSlotOf } from './jsx-slots.ts';
import { JOINING } from './makers.ts';

/** `${total}`, `{{ total }}`, `<%= total %>` or `' + total + '`. */
const SLOT = {
  opens: String.raw`(?:\{|<[%?]|['"\x60]\s*\+)`,
  closes: String.raw`(?:\}|[%?]>|\+\s*['"\x60])`,
  gap: String.raw`[^\p{L}\n]{0,8}?`,
};

const INTERPOLATION = /\{\{[^]{0,300}?\}\}/g;
/** `{{ contact.city }}`. A bare name may be computed. */
const PLAIN_FIELD = /^\{\{\s*[\w$]+(?:\??\.[\w$]+)+\s*\}\}$/;

/** As "Avatar is undefined" does, and "Ada undefined" does not. */
const readsAsProse = ({ before, after }: OddValue): boolean =>
  /(?<!\p{L})\p{Ll}+ $/u.test(before) || /^ \p{Ll}/u.test(after);

/** Finds a text that has these words around a slot for a value. */
function templateOf(value: OddValue): RegExp | undefined {
  const { opens, closes, gap } = SLOT;
  const [before, after] = neighboursOf(value);
  const [left, right] = [before.join(gap), after.join(gap)];
  const edge = String.raw`['"\x60>]\s*${gap}`;
  const pattern =
    left && right
      ? `(?<=(?<!\\p{L})${before.at(-1)}${gap})${opens}[^\\n]{1,200}?${closes}${gap}${after[0]}(?!\\p{L})`
      : left
        ? `${opens}(?<=${before.length > 1 ? '' : edge}${left}${gap}${opens})`
        : right && `${closes}${gap}${right}${after.length > 1 ? '' : String.raw`${gap}\s*['"\x60<]`}`;
  return pattern ? new RegExp(pattern, 'u') : undefined;
}

/** Finds the word where somebody wrote it to be shown. A comparison with `typeof` does not count. */
function literalOf(value: OddValue): RegExp {
  const { before, word, after, holder } = value;
  const whole = literalPattern((before + word + after).trim());
  const alone = new RegExp(`>\\s*${whole}\\s*<|(?<![=!]=\\s*|case )(['"\`])${whole}\\1(?!\\s*[=!]=)`);
  return (!/^the (?:href|src) /.test(holder) && phraseOf(value)) || alone;
}

/** Tells a value that went wrong from a text that only holds the word, and finds the line that rendered it. */
export class ValueNotes {
  private readonly texts: ProjectTexts;
  private readonly elements: ElementSources;

  /** `replies` are the bodies that the page has fetched. */
  constructor(
    private readonly app: App,
    private readonly replies: string[],
  ) {
    this.texts = new ProjectTexts(app);
    this.elements = new ElementSources(app, this.texts);
  }

  async of(value: OddValue, provenance: Provenance): Promise<Note | undefined> {
    const { source, owners } = await this.sourceOf(value, provenance);
    const own = (source && this.app.workspace.find(source.file)) ?? undefined;
    const everywhere = (): WorkspacePath[] => this.texts.named('template', 'component', 'script', 'content');
    const isSure = value.standing === 'value';
    const scope = own && isSure ? [own] : [...(own ? [own] : []), ...everywhere()];
    if (this.find(literalOf(value), scope).length > 0) return undefined;
    const slots = this.find(templateOf(value), scope);
    const isScripted = provenance.framework !== undefined || value.stack !== undefined;
    const isMade = isSure || slots.length > 0 || (isScripted && this.isMadeInPage(value));
    const mayBeServers = provenance.steps[1]?.server && !readsAsProse(value);
    if (!isMade && !(mayBeServers && source && (await isBuiltAt(this.app, source, value)))) return undefined;

    // A tag or a template may span many lines, and the slot is on one of them.
    const below = slots.find(({ file, line = 0 }) => file === source?.file && line >= (source.line ?? 0));
    const slot = below ?? (slots.length === 1 ? slots[0] : undefined);
    const isInside = slot === below && (slot?.line ?? 0) - (source?.line ?? 0) < 30;
    const user = owners.length > 1 && owners[0]?.line ? owners[0] : undefined;
    const filled = source && !(slot && isInside) ? await this.filledAt(value, source, user) : undefined;
    const tagged = source && !source.line ? (this.onlyBuilderIn(source, value, provenance) ?? source) : source;
    const { file, line, excerpt } = filled ?? (slot && (isInside || !source?.line) ? slot : tagged) ?? {};
    const constant = file && (await constantBehind(this.app, { file, line }, value));
    const remarks = [
      constant && `${constant[0]} is computed at ${placeText({ ...constant[1], column: undefined })}`,
      slot && slot.line !== line && `made at ${placeText({ ...slot, column: undefined })}`,
      user && `in the <${user.name}> of ${placeText(user)}`,
    ].filter(Boolean);
    const shown = JSON.stringify(oneLine(value.before + value.word + value.after, 140));
    const what = value.holder === 'text' ? `the page shows ${shown}` : `${value.holder} is ${shown}`;
    return {
      kind: 'value',
      message: what + (remarks.length > 0 ? ` (${remarks.join(', ')})` : ''),
      file,
      line,
      excerpt,
    };
  }

  /** A shared link or field passes on the attributes that it is given. */
  private async filledAt(value: OddValue, source: Place, user: Partial<Place> | undefined): Promise<Place | undefined> {
    const own = await jsxSlotOf(this.app, source, value);
    if (own || value.holder === 'text' || !user?.file) return own;
    return jsxSlotOf(this.app, { file: user.file, line: user.line }, value);
  }

  /** Where several tags of a template look like the element, all but one may show nothing but a field. */
  private onlyBuilderIn({ file }: Place, { word, holder }: OddValue, { steps }: Provenance): Place | undefined {
    const path = holder === 'text' && word === 'undefined' ? this.app.workspace.find(file) : undefined;
    if (!path) return undefined;
    const [text, tag] = [this.texts.read(path), steps.find((step) => step.file)?.tag];
    const isInTag = (at: number): boolean => text.lastIndexOf(`<${tag}`, at) > text.lastIndexOf(`</${tag}`, at);
    const slots = [...text.matchAll(INTERPOLATION)].filter(({ index }) => isInTag(index));
    const [only, ...others] = slots.filter(([code]) => !PLAIN_FIELD.test(code));
    return only && others.length === 0 && JOINING.test(only[0]) ? this.texts.placeAt(path, only.index) : undefined;
  }

  /** Under a framework, a script's line counts only if it wrote to the element itself. */
  private async sourceOf({ stack, holder }: OddValue, provenance: Provenance): Promise<ElementSource> {
    const frames = parseStack(stack ?? '').slice(0, provenance.framework ? 1 : undefined);
    const { file, line, excerpt } = await this.app.use(SourceLocator).trace(frames, undefined, 0);
    if (file && line) return { source: { file, line, excerpt }, owners: [] };
    // The tag is mostly a layout's, and its text a page's.
    return holder === TITLE ? { owners: [] } : this.elements.of(provenance);
  }

  /** A short text that came in no data was put together by the page's code. A reply that was cut may hold any prose. */
  private isMadeInPage(value: OddValue): boolean {
    const phrase = phraseOf(value);
    const mayHold = (body: string): boolean =>
      phrase?.test(body) === true ||
      (body.length >= BODY_LIMIT && (readsAsProse(value) || body.includes(` ${value.word}`)));
    return value.standing === 'label' && !value.isInData && !this.replies.some(mayHold);
  }

  private find(pattern: RegExp | undefined, files: WorkspacePath[]): Place[] {
    if (!pattern) return [];
    const all = new RegExp(pattern, `${pattern.flags}g`);
    return [...new Map(files.map((file) => [file.relative, file])).values()].flatMap((file) =>
      [...this.texts.read(file).matchAll(all)].slice(0, 20).map(({ index }) => this.texts.placeAt(file, index)),
    );
  }
}
