import { framesFrom } from '../origins.ts';
import { before, ownerOf, type Fields } from '../patch.ts';
import { currentStory, storyListeners, type Origin, type Story } from '../story.ts';

// A query builder does nothing until it is awaited, so a write without `await` is lost, and nothing fails.

const MOST_BUILDERS = 100;
/** Every other way to run or prepare a builder goes through one of these. */
const USES = ['getSQL', 'toSQL'];
const DRIZZLE_KIND = Symbol.for('drizzle:entityKind');

const built = new WeakMap<Story, Map<Fields, Origin>>();
const used = new WeakSet<object>();

function verbOf(builder: Fields): string | undefined {
  const kind: unknown = builder._method ?? Reflect.get(builder.constructor, DRIZZLE_KIND);
  return /insert|update|del/i.exec(String(kind))?.[0].toLowerCase().replace('del', 'delete');
}

function tellUnrun(story: Story): void {
  for (const [builder, origin] of built.get(story) ?? []) {
    const verb = !used.has(builder) && verbOf(builder);
    const message = `this ${verb} never ran: a query runs only when it is awaited`;
    if (verb) story.add({ kind: 'refused', message, frames: framesFrom(origin) });
  }
  built.delete(story);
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
  storyListeners.write.add(tellUnrun);
}
