import type { App } from '../../core/app.ts';
import { placeText, type Place } from '../../core/diagnostic.ts';
import type { Frame } from '../../core/frame.ts';
import { grouped } from '../../core/grouped.ts';
import { unescaped } from '../../core/markup.ts';
import type { Note } from '../../core/note.ts';
import { clip, duration, oneLine } from '../../core/text.ts';
import { Messages } from '../../errors/messages.ts';
import { withValues } from '../../errors/values.ts';
import type { Outgoing, Statement } from '../../project/abilities/probe.ts';
import { fromAuthor, isInLoop } from './code-around.ts';
import { isForeseenDuplicate, isForeseenStatus } from './foreseen.ts';
import { alike, hasMissed, isPaging, statementText, writeOf } from './statements.ts';
import { eventsOf, handlerOf, placeIn, type Story } from './story.ts';

/** How often one line may repeat a statement in a request. Saving a form's rows one by one is ordinary. */
const REPEATS = { read: 5, write: 20 };
const SLOW_STATEMENT_MS = 500;
const BOOKKEEPING = /^\s*(?:begin|commit|rollback|savepoint|release|set|pragma|start)\b/i;

export function outgoingText({ method, url, status, failure, mocked }: Outgoing): string {
  const outcome = status === undefined ? `failed: ${failure ?? 'no response'}` : `answered ${status}`;
  return `${method} ${clip(url, 120)} ${outcome}${mocked ? ' (mocked)' : ''}`;
}

/** PHP escapes a warning for HTML, and a framework may make its exception of that. */
function quotes(message: string, cause: string): boolean {
  return message.includes(cause) || unescaped(message).includes(cause);
}

/** Finds what is probably wrong in one story. */
class Reading {
  constructor(
    private readonly app: App,
    private readonly story: Story,
  ) {}

  async notes(): Promise<Note[]> {
    const failures = [...(await this.failedStatements()), ...(await this.failedCalls())];
    const refused = eventsOf(this.story, 'refused').map(async ({ message, frames, values, expected }) => ({
      ...withValues(await this.note('refused', message, frames), values),
      expected,
    }));
    return [...(await Promise.all(refused)), ...(await this.withSwallowed(failures)), ...(await this.oddStatements())];
  }

  /** At the user's line in the stack, or failing that at the handler. */
  private async note(kind: Note['kind'], message: string, frames: Frame[]): Promise<Note> {
    return { kind, message, ...((await this.place(frames)) ?? (await handlerOf(this.app, this.story))) };
  }

  private async place(frames: Frame[]): Promise<Place | undefined> {
    return (await this.stackOf(frames))[0];
  }

  private async stackOf(frames: Frame[]): Promise<Place[]> {
    const { file, line, excerpt, callers = [] } = await placeIn(this.app, this.story, frames);
    return file === undefined ? [] : [{ file, line, excerpt }, ...callers];
  }

  private async statementStack({ frames, text }: Statement): Promise<Place[]> {
    return fromAuthor(this.app, await this.stackOf(frames), text);
  }

  /** In layered code, what a repository or a client was given is decided above it, at the handler at most. */
  private async noteFrom(kind: Note['kind'], message: string, stack: Place[]): Promise<Note> {
    const [own] = stack;
    if (!own) return this.note(kind, message, []);
    const handler = await handlerOf(this.app, this.story);
    const last = stack.findIndex(({ file }) => file === handler?.file);
    const callers = stack.slice(1, last < 0 ? undefined : last + 1);
    const { file, line, excerpt } = own;
    return { kind, message, file, line, excerpt, callers: callers.length > 0 ? callers : undefined };
  }

  private async sqlNote(message: string, statement: Statement): Promise<Note> {
    return this.noteFrom('sql', message, await this.statementStack(statement));
  }

  private get statements(): Statement[] {
    return eventsOf(this.story, 'sql').filter(({ internal }) => !internal);
  }

  /** One whose error was thrown on is told as that error. */
  private failedStatements(): Promise<(Note & { cause: string })[]> {
    const thrown = eventsOf(this.story, 'exception');
    const failed = this.statements.filter(
      ({ error }) => error && !thrown.some(({ message }) => quotes(message, error)),
    );
    return Promise.all(
      failed.map(async (one) => ({
        ...(await this.sqlNote(`${statementText(one)} failed: ${oneLine(one.error ?? '', 200)}`, one)),
        cause: one.error ?? '',
      })),
    );
  }

  /** A call that none of the user's code made is a dev server's own: its proxy, or a look for updates. */
  private async failedCalls(): Promise<(Note & { cause: string })[]> {
    const calls = eventsOf(this.story, 'outgoing');
    const hasFailed = ({ status = 400 }: Outgoing): boolean => status >= 400;
    const notes = calls.filter(hasFailed).map(async (call) => {
      const stack = await this.stackOf(call.frames);
      const retry = calls
        .slice(calls.indexOf(call))
        .find((later) => later.method === call.method && later.url === call.url && !hasFailed(later));
      const more = retry ? `and ${retry.status} when it was made again` : oneLine(call.body ?? '', 160);
      const note = await this.noteFrom(
        'outgoing',
        `the server's call ${outgoingText(call)}${more && `, ${more}`}`,
        stack,
      );
      const isForeseen = [note, ...stack.slice(1, 2)].some((place) => isForeseenStatus(this.app, place, call.status));
      const expected = isForeseen || retry !== undefined || undefined;
      return { ...note, expected, cause: call.failure ?? String(call.status) };
    });
    return (await Promise.all(notes)).filter(({ file }) => file);
  }

  /** A failure that was then swallowed is one note, which says where. */
  private async withSwallowed(failures: (Note & { cause: string })[]): Promise<Note[]> {
    const swallowed: Note[] = [];
    for (const { message, frames, values, caughtAt: frame, expected } of eventsOf(this.story, 'swallowed')) {
      const caughtAt = frame && (await this.place([frame]));
      if (frame ? !caughtAt : this.hasReported(message)) continue;
      const failure = failures.find(({ cause, caughtAt: known }) => !known && quotes(message, cause));
      const place = await this.place(frames);
      const told = this.app.use(Messages).essenceOf(message.replaceAll(`${this.app.workspace.root.absolute}/`, ''));
      if (failure) failure.caughtAt = caughtAt;
      else if (place ?? caughtAt)
        swallowed.push({
          kind: 'swallowed',
          message: told,
          ...withValues(place ?? caughtAt ?? {}, values),
          caughtAt,
          expected,
        });
    }
    const unforeseen = failures.filter((note) => !isForeseenDuplicate(this.app, note));
    return [...swallowed, ...unforeseen.map(({ cause: _cause, ...note }) => note)];
  }

  private hasReported(message: string): boolean {
    const told = [
      ...eventsOf(this.story, 'exception').map((one) => one.message),
      ...eventsOf(this.story, 'log').map(({ text }) => text),
    ];
    return told.some((text) => text.includes(message.replace(/^\w+: /, '')));
  }

  private async oddStatements(): Promise<Note[]> {
    const all = this.statements.filter(({ error, text }) => !error && !BOOKKEEPING.test(text));
    const missed = all.filter((one) => !one.fault && hasMissed(one, all));
    const slow = all.filter(({ ms }) => ms >= SLOW_STATEMENT_MS);
    const notes = [
      ...all.flatMap((one) => (one.fault ? this.sqlNote(`${one.fault}: ${statementText(one)}`, one) : [])),
      ...missed.map((one) => this.sqlNote(`${statementText(one)} matched no row`, one)),
      ...slow.map((one) => this.sqlNote(`${statementText(one)} took ${duration(one.ms)}`, one)),
    ];
    for (const group of alike(all)) {
      const least = REPEATS[writeOf(group[0]) ? 'write' : 'read'];
      if (group.length >= least && !isPaging(group)) notes.push(...(await this.repeats(group, least)));
    }
    return (await Promise.all(notes)).filter(({ file }) => file);
  }

  /** A helper that many lines call once each is no loop, so the line above it has to be the same too. */
  private async repeats(group: Statement[], least: number): Promise<Promise<Note>[]> {
    // A long loop has few stacks, and reading the code around one is dear.
    const alikeStacks = grouped(group, ({ frames }) => JSON.stringify(frames));
    const placed = await Promise.all(
      alikeStacks.map(async ([, all]) => ({ all, stack: await this.statementStack(all[0]) })),
    );
    return grouped(placed, ({ stack }) => stack.slice(0, 2).map(placeText).join()).flatMap(([, parts]) => {
      const count = parts.flatMap(({ all }) => all).length;
      if (count < least) return [];
      const [{ all, stack }] = parts;
      const loop = stack.findIndex((place) => isInLoop(this.app, place));
      const message = `N+1: one line ran this ${count} times: ${statementText(all[0])}`;
      const callers = loop > 0 ? stack.slice(1, loop + 1) : undefined;
      return this.noteFrom('sql', message, stack).then((note) => ({ ...note, callers }));
    });
  }
}

export function notesOf(app: App, story: Story): Promise<Note[]> {
  return new Reading(app, story).notes();
}
