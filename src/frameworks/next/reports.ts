import { stripVTControlCharacters } from 'node:util';
import { isObject, stringEntries, tryParseJson } from '../../core/json.ts';
import { askServer, localConnection } from '../../core/local-http.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import { number, object } from '../../workflows/checks/reading/report-json.ts';
import { compilerSentence, nextBuildError } from './log.ts';

// The two ways to ask a running Next for its compile errors. Each gives undefined when the server could not tell.

const WHOLE_APP_TIMEOUT_MS = 120_000;
const SOCKET_TIMEOUT_MS = 10_000;
/** Next has renamed its hot-reload socket. */
const SOCKET_PATHS = ['/_next/hmr', '/_next/webpack-hmr'];
const MAX_ERRORS = 30;

function errorOfIssue(issue: unknown): LoggedError[] {
  const { severity, filePath, title = '', description = '' } = stringEntries(issue);
  if (!isObject(issue) || !filePath || !/^(?:error|fatal|bug)$/.test(severity ?? '')) return [];
  const start = object(object(object(issue.source).range).start);
  const [line, column] = [start.line, start.column].map(number);
  const isVague = /^(?:Parsing \w+ source code failed|Ecmascript file had an error)/i.test(title);
  const location = filePath.replace(/^\[project\]\//, '');
  return [
    { source: 'build', message: compilerSentence(isVague ? description : title), frames: [{ location, line, column }] },
  ];
}

/** Of every route, loaded or not. Only Turbopack offers it; `unsupported` says that asking again is of no use. */
export async function errorsOfWholeApp(url: string): Promise<LoggedError[] | 'unsupported' | undefined> {
  const params = { name: 'get_compilation_issues', arguments: {} };
  const reply = await askServer(`${url}/_next/mcp`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    timeoutMs: WHOLE_APP_TIMEOUT_MS,
  });
  if (!reply) return undefined;
  const message = tryParseJson(/^data: (.*)/m.exec(reply.body)?.[1] ?? reply.body);
  const content = isObject(message) && isObject(message.result) ? message.result.content : undefined;
  const answer = tryParseJson(stringEntries(Array.isArray(content) ? content[0] : undefined).text ?? '');
  if (!isObject(answer)) return 'unsupported';
  return Array.isArray(answer.issues) ? answer.issues.flatMap(errorOfIssue).slice(0, MAX_ERRORS) : undefined;
}

/** `quoted` is the line at fault as the compiler saw it. */
export type Reported = LoggedError & { quoted?: string };

function errorOfCompilation(error: unknown): Reported {
  const { file, moduleName, message = '' } = stringEntries(error);
  const unplaced = { source: 'build', message: compilerSentence(message), frames: [] } satisfies LoggedError;
  const quoted = /^\s*> *\d+ \|(.*)/m.exec(stripVTControlCharacters(message))?.[1]?.trim();
  return { ...(nextBuildError(message) ?? nextBuildError(`${file ?? moduleName}\n${message}`) ?? unplaced), quoted };
}

/** Of the routes that it has compiled so far: what a page is told as it connects to the hot-reload socket. */
export async function errorsOfLoadedRoutes(url: string): Promise<Reported[] | undefined> {
  const { WebSocket } = await import('ws');
  const options = localConnection(new URL(url).hostname);
  const sockets = SOCKET_PATHS.map((path) => new WebSocket(url.replace(/^http/, 'ws') + path, options));
  let deadline: NodeJS.Timeout | undefined;
  const errors = await new Promise<unknown[] | undefined>((resolve) => {
    deadline = setTimeout(() => resolve(undefined), SOCKET_TIMEOUT_MS);
    let open = sockets.length;
    for (const socket of sockets) {
      socket.on('error', () => {}).on('close', () => --open === 0 && resolve(undefined));
      socket.on('message', (data: Buffer) => {
        const message = tryParseJson(data.toString());
        if (isObject(message) && Array.isArray(message.errors)) resolve(message.errors);
      });
    }
  });
  clearTimeout(deadline);
  for (const socket of sockets) socket.terminate();
  return errors?.slice(0, MAX_ERRORS).map(errorOfCompilation);
}
