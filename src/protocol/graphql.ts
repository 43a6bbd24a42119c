/** GraphQL answers 200 when an operation fails, so its replies are read. */
import type { RequestEvent } from './events.ts';

/** The messages of a reply's `errors`, in one list for each operation of a batch. */
export type ReplyErrors = string[][];

const MAX_MESSAGES = 100;
const MAX_MESSAGE = 300;
const SHOWN = 3;
const DOCUMENT = /^(?:\s|#.*)*(?:(?:query|mutation|subscription|fragment)\b[^{]*)?\{\s*(?:#.*\s*)*[A-Za-z_.]/;
const NAMED = /(?:^|[\s}])(?:query|mutation|subscription)\s+(\w+)/;
/** By pattern, since a long request is cut and no longer parses. */
const FIELD = /"(query|operationName)"\s*:\s*"((?:[^"\\]|\\.)*)/g;
const PERSISTED = /"(?:persistedQuery|documentId|doc_id)"\s*:|(?:^|&)(?:documentId|doc_id)=/;
/** The server asks for the text of a persisted query, and the client sends it. */
const HANDSHAKE = /^PersistedQueryNot(?:Found|Supported)$/;

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const fieldOf = (value: unknown, name: string): unknown =>
  typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

/** Undefined unless the body has `errors` of GraphQL's form. */
export function errorsInReply(body: string | undefined): ReplyErrors | undefined {
  if (!body?.includes('"errors"')) return undefined;
  const errors = listOf(parsed(body)).map((result) => {
    const own = fieldOf(result, 'errors');
    return (Array.isArray(own) ? own.slice(0, MAX_MESSAGES) : [])
      .map((error) => fieldOf(error, 'message'))
      .flatMap((message) =>
        typeof message === 'string' && !HANDSHAKE.test(message) ? message.slice(0, MAX_MESSAGE) : [],
      );
  });
  return errors.some((messages) => messages.length > 0) ? errors : undefined;
}

function nameOf(query: unknown, operationName: unknown): string {
  if (typeof operationName === 'string' && operationName) return operationName.slice(0, 100);
  const text = typeof query === 'string' ? query : '';
  return (NAMED.exec(text) ?? /\{\s*(\w+)/.exec(text))?.[1]?.slice(0, 100) ?? '';
}

/** The name of each operation, or its first field. Undefined for a request that is not GraphQL. */
function operationsOf({ url, requestBody: body = '', requestHeaders }: RequestEvent): string[] | undefined {
  if (/^application\/graphql(?:;|$)/.test(requestHeaders['content-type'] ?? '')) return [nameOf(body, undefined)];
  const [path = '', search = ''] = url.split(/\?(.*)/s);
  const fields = [...body.matchAll(FIELD)].map(([, name, value]) => [name, parsed(`"${value}"`)]).reverse();
  const parameters = Object.fromEntries(new URLSearchParams(body && fields.length === 0 ? body : search));
  const operations = listOf(parsed(body) ?? { ...parameters, ...Object.fromEntries(fields) });
  const queries = operations.map((operation) => fieldOf(operation, 'query'));
  const isGraphql =
    queries.some((query) => typeof query === 'string' && DOCUMENT.test(query)) ||
    PERSISTED.test(body || `${search}&${parameters.extensions}`) ||
    /\/(?:graphql|gql)(?:\.\w+|\/)?$/i.test(path);
  return isGraphql
    ? operations.map((operation, index) => nameOf(queries[index], fieldOf(operation, 'operationName')))
    : undefined;
}

/** What to add to a request's event, once its reply has been read. An error status speaks for itself. */
export function graphqlOutcome(
  request: RequestEvent,
  errors: ReplyErrors = [],
): Pick<RequestEvent, 'operation' | 'failure'> {
  const names = request.resource === 'fetch' ? operationsOf(request) : undefined;
  if (!names) return {};
  const operation = names.join(', ').slice(0, MAX_MESSAGE) || undefined;
  const failed = errors.flatMap((messages, index) =>
    [...new Set(messages)].map((message) => `${names[index] ? ` in ${names[index]}` : ''}: ${message}`),
  );
  if (failed.length === 0 || (request.status ?? 0) >= 400) return { operation };
  const more = failed.length > SHOWN ? `; and ${failed.length - SHOWN} more` : '';
  return { operation, failure: `GraphQL error${failed.slice(0, SHOWN).join(';').replace(/\s+/g, ' ')}${more}` };
}
