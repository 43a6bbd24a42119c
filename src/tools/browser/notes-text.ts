import type { Effects } from '../../browser/effects.ts';
import { callersText, placeText, valuesText } from '../../core/diagnostic.ts';
import { grouped } from '../../core/grouped.ts';
import type { Note } from '../../core/note.ts';
import { clip, counted, indent, lines, listed, times } from '../../core/text.ts';

const SHOWN = { notes: 3, writes: 3, repeat: 60, query: 30 };

function codeText(note: Note): string {
  const held = valuesText(note.values);
  const code = note.excerpt ? ` > ${clip(note.excerpt, 120)}` : '';
  return `${placeText(note)}${code}${held && `   with ${held}`}`;
}

function noteText(note: Note): string {
  const { kind, message, caughtAt, isRepeat, callers } = note;
  const [place, caught] = [note, caughtAt ?? {}].map((one) => placeText({ ...one, column: undefined }));
  if (isRepeat) return `note, as before: ${[clip(message, SHOWN.repeat), place].filter(Boolean).join(', ')}`;
  if (kind === 'swallowed')
    return lines(
      `note: ${caught ? 'caught' : 'thrown'} and not reported at ${caught || place}: ${message}`,
      (place !== caught || note.values) && indent(codeText({ ...note, column: undefined })),
    );
  if (kind === 'refused' && note.values) return lines(`note: ${message}`, indent(codeText(note)));
  const where = `${place} ${callersText(callers)}`.trim();
  return `note: ${[message, where, caught && `caught and not reported at ${caught}`].filter(Boolean).join(', ')}`;
}

function writeText({ method, url, status, count }: Effects['writes'][number]): string {
  return `${method} ${url.replace(/\?.*/s, (query) => clip(query, SHOWN.query))} ${status}${times(count)}`;
}

/** What is new comes before a repeat. */
function shownNotes(notes: Note[]): Note[] {
  return notes.toSorted((a, b) => Number(a.isRepeat ?? false) - Number(b.isRepeat ?? false)).slice(0, SHOWN.notes);
}

/** The notes that stand under a request which the reply names anyway. */
export function notesUnder(request: string, { notes }: Effects): string[] {
  return shownNotes(notes)
    .filter((note) => note.request === request)
    .map(noteText);
}

/** The writes and the notes, each under its request. `named` are the requests whose notes stand elsewhere. */
export function notesText({ notes, writes }: Effects, named: string[]): string {
  const shown = shownNotes(notes);
  const quiet = writes.filter(
    ({ method, url, status }) => !shown.some(({ request }) => request === `${method} ${url} ${status}`),
  );
  const groups = grouped(shown, ({ request }) => request).filter(([request = '']) => !named.includes(request));
  return lines(
    listed(quiet.map(writeText), SHOWN.writes),
    groups.map(([request, all]) => {
      const [told, { handledAt }] = [all.map(noteText).join('\n'), all[0]];
      return request ? `${request}${handledAt ? `, handled at ${handledAt}` : ''}\n${indent(told)}` : told;
    }),
    notes.length > shown.length && `and ${counted(notes.length - shown.length, 'more note')}`,
  );
}
