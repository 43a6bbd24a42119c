import { SHORTEST_DISTINCTIVE, type Secret, type Strength } from './known-secrets.ts';
import { isSecretName } from './names.ts';
import { maskedLines, type TextKind } from './patterns.ts';
import { base64Spellings, spellingsOf, viewsOf } from './spellings.ts';

const SHORTEST = 4;
/** So much of a secret's start is the secret, whatever follows. It also bounds the work at each position. */
const ENOUGH = 64;
const AROUND = 60;
const LABEL = /([\w.-]{1,50})\\?["'\]]{0,2} {0,20}(?:=>|[=:]) {0,20}\\?(["'`]?)$/;
const PASSWORD_NEARBY = /pass(?:w|\b)|pwd|secret|api.?key|credential|identified by/i;

/** Whether what surrounds a plain value shows it to be the secret, and no name or path that is spelled alike. */
function standsAsSecret({ value, strength }: Secret, before: string, after: string, kind: TextKind): boolean {
  if (/[\p{L}\d_$]$/u.test(before) || /^[\p{L}\d_]/u.test(after)) return false;
  if (/:\/\/[^\s:/@]*:$/.test(before) && after.startsWith('@')) return true;
  const isQuoted = /["'`]$/.test(before) && /^\\?["'`]/.test(after);
  const [, label = ''] = LABEL.exec(before) ?? [];
  const isAssigned = isSecretName(label) && (isQuoted || /^(?:$|[\s&"'<]|;\w)/.test(after));
  // `self.password = password` is code.
  if (isAssigned && (isQuoted || !label.endsWith(value))) return true;
  // `admin123` is a default, but no word.
  if (strength !== 'weak' && !/^[a-z]+\d{3,}$/i.test(value)) return false;
  const isIntroduced = PASSWORD_NEARBY.test(before.slice(before.lastIndexOf('\n') + 1));
  if (kind === 'source') return isQuoted && isIntroduced;
  const isInName = /[/\\.@-]$/.test(before) || /^(?:[/\\(]|[.-]\w)/.test(after);
  const isRare = value.length >= SHORTEST_DISTINCTIVE || (/\d/.test(value) && /\D/.test(value));
  return !isInName && (isIntroduced || isRare);
}

/** The mask is made anew with each secret that is learned, and the others have not changed. */
const needleCache = new WeakMap<Secret, Secret[]>();

function needlesOf(secret: Secret): Secret[] {
  const cached = needleCache.get(secret);
  if (cached) return cached;
  const { value, strength } = secret;
  const isPlain = strength !== 'distinctive' && strength !== 'public';
  const spellings = new Set([...spellingsOf(value), ...viewsOf(value).map(({ text }) => text)]);
  const encoded = strength === 'stock' ? [] : base64Spellings(value).filter(({ length }) => length >= 10);
  const needles = [
    ...[...spellings]
      .filter(({ length }) => length >= (isPlain ? SHORTEST : SHORTEST_DISTINCTIVE))
      .map((spelling) => ({ value: spelling, strength })),
    ...encoded.map((spelling): Secret => ({ value: spelling, strength: isPlain ? 'distinctive' : strength })),
  ];
  needleCache.set(secret, needles);
  return needles;
}

/** A form's body has a plus for a space. */
const codeAt = (text: string, at: number): number => {
  const code = text.charCodeAt(at);
  return code === 0x2b ? 0x20 : code;
};

const startAt = (text: string, at: number): number =>
  ((codeAt(text, at) << 21) ^ (codeAt(text, at + 1) << 14) ^ (codeAt(text, at + 2) << 7) ^ codeAt(text, at + 3)) &
  0xfffffff;

const SHOWN_IN_SOURCE: Strength[] = ['public', 'stock'];

/** Hides known values in one pass over a text, however many they are. */
export class ValueMask {
  private readonly byStart = new Map<number, Secret[]>();

  constructor(
    secrets: Secret[],
    private readonly kind: TextKind,
  ) {
    const seen = new Map<string, Strength>();
    for (const secret of secrets) {
      const { value, strength } = secret;
      if (seen.get(value) === strength || (kind === 'source' && SHOWN_IN_SOURCE.includes(strength))) continue;
      seen.set(value, strength);
      for (const needle of needlesOf(secret)) {
        const start = startAt(needle.value, 0);
        const alike = this.byStart.get(start);
        if (alike) alike.push(needle);
        else this.byStart.set(start, [needle]);
      }
    }
  }

  apply(text: string): string {
    if (this.byStart.size === 0) return text;
    const spans: [number, number][] = [];
    for (const view of viewsOf(text)) {
      for (let at = 0, covered = 0; at + SHORTEST <= view.text.length; at++) {
        const needles = this.byStart.get(startAt(view.text, at));
        if (!needles) continue;
        const length = needles.reduce((most, needle) => Math.max(most, this.lengthAt(view.text, at, needle)), 0);
        if (length === 0 || at + length <= covered) continue;
        covered = at + length;
        spans.push([view.origin(at), view.origin(covered)]);
        // Another secret may begin within this one's end.
        at = Math.max(at, covered - ENOUGH);
      }
    }
    let [masked, done] = ['', 0];
    for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0] || b[1] - a[1])) {
      if (start >= done) masked += text.slice(done, start) + maskedLines(text.slice(start, end));
      else if (end > done) masked += text.slice(done, end).replace(/[^\r\n]+/g, '');
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }

  /** How much to hide at this position. Also a secret's start where a reply clipped it: `sk-abcdefgh…`. */
  private lengthAt(text: string, at: number, needle: Secret): number {
    const { value, strength } = needle;
    let same = 0;
    while (same < value.length && codeAt(text, at + same) === codeAt(value, same)) same++;
    if (strength === 'distinctive' || strength === 'public') {
      const isClipped = same >= SHORTEST_DISTINCTIVE && text[at + same] === '…';
      return same === value.length || same >= ENOUGH || isClipped ? same : 0;
    }
    if (same < value.length) return 0;
    const [before, after] = [text.slice(Math.max(0, at - AROUND), at), text.slice(at + same, at + same + 2)];
    return standsAsSecret(needle, before, after, this.kind) ? same : 0;
  }
}
