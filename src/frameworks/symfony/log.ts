import { monologRecord } from '../../errors/logs/monolog.ts';
import { skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';

const HEAD = /^(?:[\w\\]{1,300}\\)?(\w{1,100})\^? \{#\d+$/;
const DUMP_LINES = 1000;

/** How Symfony's console prints an error that nothing caught. */
export const dumpedError: LogFormat = (lines, index) => {
  const name = HEAD.exec(lines[index] ?? '')?.[1];
  if (!name) return undefined;
  const next = skipWhile(lines, index + 1, (line) => line.startsWith(' '), DUMP_LINES);
  const dump = lines.slice(index + 1, next).join('\n');
  const [message, location, line] = ['message', 'file', 'line'].map(
    (property) => new RegExp(`^ {2}#${property}: "?(.*?)"?$`, 'm').exec(dump)?.[1],
  );
  if (message === undefined || !location) return undefined;
  return {
    next,
    error: { source: 'server', message: `${name}: ${message}`, frames: [{ location, line: Number(line) }] },
  };
};

/** Symfony logs every 404, which the request itself shows. */
export const notFound: LogFormat = (lines, index) => {
  const record = monologRecord(lines, index);
  return record?.chain[0]?.className.endsWith('\\NotFoundHttpException') ? { next: record.next } : undefined;
};
