import { neverRan } from '../../../../project/abilities/probe.ts';
import { write } from '../channel.ts';
import { framesFrom } from '../origins.ts';
import { before, ownerOf, safely, type Fields } from '../patch.ts';
import { currentStory, storyListeners, type Origin, type Story } from '../story.ts';

// A query builder does nothing until it is awaited, so a write without `await` is lost, and nothing fails.

const MOST_BUILDERS = 100;
/** Every other way to run or prepare a builder goes through one of these. */
const USES = ['getSQL', 'toSQL', 'clone'];
const DRIZZLE_KIND = Symbol.for('drizzle:entityKind');

const built = new WeakMap<Story, Map<Fields, Origin>>();
const used = new WeakSet<object>();

function verbOf(builder: Fields): string | undefined {
  const kind: unknown = builder._method ?? Reflect.get(builder.constructor, DRIZZLE_KIND);
  return /insert|update|del/i.exec(String(kind))?.[0].toLowerCase().replace('del', 'delete');
}

const unusedIn = (story: Story): [Fields, Origin][] =>
  [...(built.get(story) ?? [])].filter(([builder]) => !used.has(builder) && verbOf(builder));

function tellUnrun(story: Story): void {
  for (const [builder, origin] of unusedIn(story)) {
    story.add({ kind: 'refused', message: neverRan(String(verbOf(builder))), frames: framesFrom(origin) });
  }
  built.delete(story);
}

/** An `await` takes up its query in a microtask, which may come after the answer. */
function judgeAtEnd(story: Story): void {
  if (unusedIn(story).length === 0) return;
  const { id, time, endsLater = (ending): void => write({ id, time, ...ending }) } = story;
  story.endsLater = (ending) =>
    queueMicrotask(() => {
      safely(() => tellUnrun(story));
      endsLater(ending);
    });
}

export function noteUse(builder: object): void {
  used.add(builder);
}

export function expectToRun(builder: Fields, origin: Origin): void {
  const story = currentStory();
  if (!story || story.method === 'GET' || story.endedAt !== undefined) return;
  const all = built.get(story) ?? new Map<Fields, Origin>();
  if (all.size < MOST_BUILDERS) built.set(story, all.set(builder, origin));
  for (const name of USES) before<object>(ownerOf(builder, name), name, noteUse);
  // Knex compiles a builder that stands inside another without a call to it.
  before(ownerOf(builder.client, 'queryCompiler'), 'queryCompiler', (_, [inner]) => noteUse(inner as object));
  storyListeners.write.add(judgeAtEnd);
}
