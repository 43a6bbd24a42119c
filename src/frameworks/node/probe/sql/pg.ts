import { followPool } from '../origins.ts';
import { before, ownerOf, wrap, type Fields } from '../patch.ts';
import { inStory } from '../story.ts';
import { Running, tellConnection } from './statement.ts';

const running = new WeakMap<object, Running>();

export function watchPgClient(client: Fields): void {
  before<Fields>(ownerOf(client, 'connect'), 'connect', ({ connectionParameters }) =>
    tellConnection('postgres', connectionParameters as Fields),
  );
}

export function watchPgPool(pool: Fields): void {
  if ('_pendingQueue' in pool) followPool(ownerOf(pool, 'connect'), 'connect');
}

function endWith(query: Fields, name: string): void {
  wrap<Fields>(
    ownerOf(query, name),
    name,
    (original) =>
      function (...args) {
        const statement = running.get(this);
        if (!statement) return original.apply(this, args);
        const error = this._canceledDueToError || (name === 'handleError' ? args[0] : undefined);
        // A text of several statements has a list of results, and no one count.
        const rows = error ? undefined : (this._results as Fields | undefined)?.rowCount;
        statement.end({ text: this.text, params: this.values, rows, error });
        return inStory(statement.story, () => original.apply(this, args));
      },
  );
}

/** Called as a query is made, so within the call that asks for it. */
export function watchPgQuery(query: Fields): void {
  const statement = Running.begin();
  if (!statement) return;
  running.set(query, statement);
  before<Fields>(ownerOf(query, 'submit'), 'submit', (self) => running.get(self)?.sent());
  endWith(query, 'handleError');
  endWith(query, 'handleReadyForQuery');
}
