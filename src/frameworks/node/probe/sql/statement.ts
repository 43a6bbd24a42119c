import { performance } from 'node:perf_hooks';
import { isAwake } from '../channel.ts';
import { tellOnce } from '../once.ts';
import { blame, framesFrom, originHere } from '../origins.ts';
import { isObject, safely } from '../patch.ts';
import { cut, shortText } from '../short-text.ts';
import { currentStory, inStory, recordIn, type Origin, type Story } from '../story.ts';

const MOST_PARAMS = 30;
/** Look-ups of the schema, and the tables that session stores and migrators keep for themselves. */
const LIBRARIES_OWN =
  /^\s*(?:show|pragma|select version\(\))|\b(?:pg_catalog|information_schema|sqlite_master|knex_migrations|_prisma_migrations|__drizzle_migrations)/i;
const STORES_TABLE = /\b(?:from|update|into)\s+\S*(?:sessions?|cache|jobs?)\b/i;

/** The origins that have led to a statement. */
export const fruitful = new WeakSet<Origin>();

interface Outcome {
  text: unknown;
  params?: unknown;
  rows?: unknown;
  error?: unknown;
}

/** The time for which the process has had nothing to do. A compile that blocks it is not the database's time. */
const idleTime = (): number => performance.nodeTiming.idleTime;

/** One statement, from the call that asks for it to its result. */
export class Running {
  private sentAt?: number;
  private isOver = false;

  private constructor(
    readonly story: Story | undefined,
    private readonly origin: Origin,
    private readonly clock: () => number,
  ) {}

  /** Undefined where it would not be kept. */
  static begin(origin?: Origin, clock = idleTime): Running | undefined {
    const story = currentStory();
    return isAwake() && story?.takes('sql') !== false ? new Running(story, origin ?? originHere(), clock) : undefined;
  }

  /** Waiting for a connection, or behind another statement, ends here. */
  sent(): void {
    this.sentAt ??= this.clock();
  }

  end({ text, params, rows, error }: Outcome): void {
    if (this.isOver || typeof text !== 'string') return;
    this.isOver = true;
    safely(() => {
      const ms = this.sentAt === undefined ? 0 : Math.round((this.clock() - this.sentAt) * 10) / 10;
      fruitful.add(this.origin);
      blame(error, this.origin);
      // Nobody reads the statements of background work, and a poller makes many.
      if (!this.story && !error) return;
      const frames = inStory(this.story, () => framesFrom(this.origin));
      const values: unknown[] = Array.isArray(params) ? params : isObject(params) ? Object.values(params) : [];
      recordIn(this.story, {
        kind: 'sql',
        text: cut(text, 4000),
        params: values.length > 0 ? values.slice(0, MOST_PARAMS).map(shortText) : undefined,
        rows: typeof rows === 'number' || typeof rows === 'bigint' ? Number(rows) : undefined,
        ms,
        error: isObject(error) ? cut(String(error.message || error.code), 500) : undefined,
        internal: LIBRARIES_OWN.test(text) || (frames.length === 0 && STORES_TABLE.test(text)) || undefined,
        frames,
      });
    });
  }
}

type Login = Partial<Record<'user' | 'password' | 'host' | 'port' | 'database' | 'socket', unknown>>;

export function tellConnection(scheme: 'postgres' | 'mysql', login: Login): void {
  const part = (value: unknown): string =>
    typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  const [user, password, database] = [login.user, login.password, login.database].map((one) =>
    encodeURIComponent(part(one)),
  );
  const host = part(login.host) || 'localhost';
  const socket = part(login.socket) || (host.startsWith('/') ? host : '');
  const address = `${socket ? 'localhost' : host.includes(':') ? `[${host}]` : host}${login.port ? `:${part(login.port)}` : ''}`;
  const query = socket && `?${scheme === 'mysql' ? 'socket' : 'host'}=${encodeURIComponent(socket)}`;
  tellOnce({
    kind: 'connection',
    url: `${scheme}://${user}${password && `:${password}`}@${address}/${database}${query}`,
  });
}
