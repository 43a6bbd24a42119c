import { unescaped } from '../markup.ts';

/** A secret as it is, and as it stands in JSON, a URL and a form's body. */
export function spellingsOf(secret: string): string[] {
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed()), inForm];
}

/** What base64 makes of it, alone and after one or two other bytes, without the characters that its neighbours share. */
export function base64Spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const cores = [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString('base64')
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...cores];
}

const ESCAPE =
  /%(?:[0-7][\da-f]|[cd][\da-f]%[89ab][\da-f]|e[\da-f](?:%[89ab][\da-f]){2}|f[0-4](?:%[89ab][\da-f]){3})|\\(?:u[\da-f]{4}|x[\da-f]{2}|[^a-z\d\s]|[nrt])|&(?:#x?[\da-f]{1,7}|[a-z]{2,4});/gi;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
/** An escape may be escaped again: a URL in JSON in an attribute. */
const ROUNDS = 3;

function characterOf(escape: string): string {
  if (escape.startsWith('&')) return unescaped(escape);
  if (escape.startsWith('%')) return Buffer.from(escape.replaceAll('%', ''), 'hex').toString();
  if (escape.length > 2) return String.fromCharCode(Number.parseInt(escape.slice(2), 16));
  return CONTROLS[escape.charAt(1)] ?? escape.charAt(1);
}

export interface View {
  text: string;
  /** Where an offset of `text` lies in the text that it was made from. */
  origin(offset: number): number;
}

function unescapedOnce(view: View): View {
  const ends: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const text = view.text.replace(ESCAPE, (escape, at: number) => {
    const character = characterOf(escape);
    ends.push(at - shift + character.length);
    shifts.push((shift += escape.length - character.length));
    return character;
  });
  const origin = (offset: number): number => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return view.origin(offset + (shifts[low - 1] ?? 0));
  };
  return shift === 0 ? view : { text, origin };
}

/**
 * The text, and the same with its URL, backslash and HTML escapes undone. No two encoders escape the same characters, so
 * their work is undone rather than foreseen.
 */
export function viewsOf(text: string): View[] {
  let view: View = { text, origin: (offset) => offset };
  const views = [view];
  while (views.length <= ROUNDS && (view = unescapedOnce(view)) !== views.at(-1)) views.push(view);
  return views;
}
