import { parseFrame } from '../../errors/frames/javascript.ts';
import { serverError, skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';
import { viteBuildError } from '../vite/log.ts';

const HEAD = /^\d\d:\d\d:\d\d \[ERROR\] (?!\[vite\])(.*)/;
const SECTION = /^ {2}(?:Hint|Error reference|Location|Stack trace|Caused by):$/;
const NEXT_RECORD = /^\d\d:\d\d:\d\d \[/;
const COMPILERS = /^(?:\[CompilerError\] |Transform failed|Build failed|Failed to (?:resolve import|parse source))/;
/** Astro 5 gives only esbuild's sentence. */
const ESBUILDS =
  /^(?:Unexpected (?:"|end of (?:file|frontmatter))|Expected .{1,40} but found (?:"|end of)|Unterminated (?:string literal|regular expression)|Syntax error "|The symbol ".+" has already been declared)/;

/** The message comes without the error's name, and the stack under a heading of its own. */
export const astroError: LogFormat = (lines, index) => {
  const [, first] = HEAD.exec(lines[index] ?? '') ?? [];
  if (first === undefined) return undefined;
  const said = skipWhile(lines, index + 1, (line) => !SECTION.test(line) && !NEXT_RECORD.test(line), 60);
  if (!SECTION.test(lines[said] ?? '')) return undefined;
  const next = skipWhile(lines, said, (line) => /^(?:\s|$)/.test(line));
  const message = [first, ...lines.slice(index + 1, said)].join('\n');
  const frames = lines.slice(said, next).flatMap((line) => {
    const file = /^\s+at ((?:\/|[A-Z]:)[^:]+)$/.exec(line)?.[1];
    return parseFrame(line) ?? (file ? { location: file } : []);
  });
  const plain = message.replace(/^\[(\w+)\] /, '$1: ');
  const error =
    COMPILERS.test(message) || ESBUILDS.test(message)
      ? viteBuildError(plain.replace(/^CompilerError: /, ''), frames[0])
      : // Astro 7 has printed the plain stack already, and puts this one through the source map a second time.
        { ...serverError(plain, frames), mayRepeat: true };
  return { next, error };
};
