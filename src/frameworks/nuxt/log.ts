import { frameAt, type Frame } from '../../core/frame.ts';
import { sourceName } from '../../errors/frames/javascript.ts';
import { skipWhile, type LogFormat, type LoggedError } from '../../project/abilities/log-format.ts';
import { viteBuildError } from '../vite/log.ts';

const HEAD = /^\s*✖ (\w*Error)(?: \[(\w+)\])?(?: \(\d{3}\))?: (.*)/;
/** `at setup app/pages/a.vue:3:29`, without the brackets of V8's form. */
const FRAME = /^\s+at (?:async )?(?:(\S+) )?(.+?)(?: \(generated .*\))?$/;
const END_OF_MESSAGE = /^\s*$|│| › <|^\s+(?:at |… |- |generated code:|\/|[A-Z]:[\\/])/;
const COMPILER = /^\[(?:vue\/compiler|plugin|postcss|[A-Z_]+\])|^(?:Failed to resolve import|Transform failed)/;

function frameIn(line: string): Frame[] {
  const [, name, place] = FRAME.exec(line) ?? [];
  return place ? [frameAt(place, sourceName(name)) ?? { location: place }] : [];
}

/** Nuxt draws every error alike: the server's under a `[request error]` line, the compiler's and the browser's without. */
const report: LogFormat = (lines, index) => {
  const [, name, code, start] = HEAD.exec(lines[index] ?? '') ?? [];
  if (start === undefined) return undefined;
  const next = skipWhile(lines, index + 1, (line) => /^\s{2}|^$/.test(line));
  const body = lines.slice(index + 1, next);
  const wrapped = body.slice(
    0,
    skipWhile(body, 0, (line) => !END_OF_MESSAGE.test(line)),
  );
  const text = [start, ...wrapped.map((line) => line.trim())].join(' ');
  const frames = body.flatMap(frameIn);
  // Rendering stumbles over a module that does not compile, and names the right file but the wrong line.
  if (code === 'VITE_ERROR')
    return { next, error: viteBuildError(text, frames[0] && { location: frames[0].location }) };
  const isCompilers = !frames[0]?.function && (COMPILER.test(text) || name === 'CssSyntaxError');
  if (isCompilers || code === 'ERR_MODULE_NOT_FOUND') return { next, error: viteBuildError(text, frames[0]) };
  const source: LoggedError['source'] = /^\s/.test(lines[index] ?? '') ? 'server' : 'browser';
  return { next, error: { source, message: `${name}: ${text}`, frames } };
};

const nitroBuild: LogFormat = (lines, index) => {
  const first = /^\[nitro\] +ERROR +(?:\w*Error: )?(.*)/.exec(lines[index] ?? '')?.[1];
  if (!first?.startsWith('Transform failed')) return undefined;
  return { next: index + 2, error: viteBuildError(`${first}\n${lines[index + 1] ?? ''}`, undefined) };
};

export const nuxtLogFormats: LogFormat[] = [report, nitroBuild];
