/** What a page shows of bugs that throw nothing. The server judges it. */

/** What JavaScript makes of a value that should never have become text. */
export const ODD_VALUE =
  /(?<![\p{L}_])NaN(?![\p{L}_]{3})|(?<!_)undefined(?!_)|\[object(?: |%20|\+)Object\]|Invalid Date/u;

export const TITLE = "the page's title";
/** Ends a reason for no change whose place is the tag of the element's component. */
export const UNHEARD = "for which its component's tag has no listener";

export interface OddValue {
  ref: string;
  /** `text`, `TITLE`, or the field or address that holds it: `the href of link "Profile"`. */
  holder: string;
  word: string;
  /** Some of the text on either side of the word. */
  before: string;
  after: string;
  /** `value`: it stands alone, or as a figure does. `label`: among a few words. `sentence`: among many, or quoted. */
  standing: 'value' | 'label' | 'sentence';
  /** The data that came with the document, or its storage, has it with the words around it. */
  isInData: boolean;
  /** Of the script that set it. */
  stack?: string;
}

/** In milliseconds since the document's navigation began. */
export interface LongTask {
  start: number;
  duration: number;
}

export const LONG_TASK_MS = 200;

/** What a form's validation has refused, and the page does not say. */
export interface UnshownErrors {
  ref: string;
  fields: { path: string; message: string; rule?: string }[];
}

export interface Symptoms {
  form?: UnshownErrors;
  values: OddValue[];
  /** By the clock, so on a loaded machine any task may be one. */
  longTasks: LongTask[];
}

/** The words next to an odd value, two at most on each side. */
export function neighboursOf({ before, after }: Pick<OddValue, 'before' | 'after'>): [string[], string[]] {
  const wordsOf = (text = ''): string[] => text.match(/\p{L}+/gu) ?? [];
  return [wordsOf(before.split(ODD_VALUE).at(-1)).slice(-2), wordsOf(after.split(ODD_VALUE)[0]).slice(0, 2)];
}

/** Finds the word among its neighbours, whatever markup or escapes stand between them. Undefined if it has none. */
export function phraseOf(value: Pick<OddValue, 'before' | 'word' | 'after'>): RegExp | undefined {
  const [before, after] = neighboursOf(value);
  const words = [...before, ...(value.word.match(/\w+/g) ?? []), ...after];
  const gap = String.raw`(?:[^\p{L}=<&\\]|&#?\w+;|&(?!#?\w+;)|<[^<>]{0,80}>|\\(?:u\w{4}|.)){0,20}`;
  return before.length + after.length > 0 ? new RegExp(words.join(gap), 'u') : undefined;
}
