import { indentOf, linesOf, type Section } from '../section.ts';

const MODIFIERS = '(?:(?:export|declare|default|abstract|final|readonly|static|public|protected|async|get|set) +)*';
const KINDS = 'function|class|interface|trait|enum|namespace|type|const|let|var';
const DECLARATION = new RegExp(`^\\s*${MODIFIERS}(${KINDS}) +([\\w$]+)`);
const MEMBER = new RegExp(`^\\s*${MODIFIERS}()['"]?([\\w$-]+)['"]?\\??\\s*[(<:]`);
const ANNOTATION = /^\s*(?:\/\/|#\[)/;

interface Declared {
  name: string;
  depth: number;
  /** The first line of its comment, and the line of its name. */
  start: number;
  at: number;
}

/** By lines and not by syntax tree, because thousands of files are read for one question and only cut, never judged. */
function declarationsIn(lines: string[], isPhp: boolean): Declared[] {
  const found: Declared[] = [];
  let comment: number | undefined;
  let inComment = false;
  for (const [at, line] of lines.entries()) {
    if (!inComment && line.trimStart().startsWith('/**')) [comment, inComment] = [at, true];
    const isSkipped = inComment || ANNOTATION.test(line);
    inComment &&= !line.includes('*/');
    if (isSkipped) continue;
    const [, kind, name] = DECLARATION.exec(line) ?? (comment === undefined || isPhp ? null : MEMBER.exec(line)) ?? [];
    const isInternal = isPhp && (kind === 'namespace' || line.includes('protected '));
    if (name && !isInternal) found.push({ name, depth: indentOf(line), start: comment ?? at, at });
    comment = undefined;
  }
  return found;
}

/** A PHP signature ends where its body begins. */
function signatureEnd(lines: string[], at: number, limit: number): number {
  for (let index = at; index < limit; index++) {
    if (lines[index]?.trim() === '{') return index;
    if (/[{;}]$/.test(lines[index] ?? '')) return index + 1;
  }
  return limit;
}

/** One section for each declaration of a `.d.ts` or PHP file, with its doc comment. */
export function declarationSections(file: string, text: string): Section[] {
  const lines = linesOf(text);
  const isPhp = file.endsWith('.php');
  const open: Declared[] = [];
  return declarationsIn(lines, isPhp).map((declared, index, all) => {
    while ((open.at(-1)?.depth ?? -1) >= declared.depth) open.pop();
    open.push(declared);
    const next = all[index + 1]?.start ?? lines.length;
    const body = lines
      .slice(declared.start, isPhp ? signatureEnd(lines, declared.at, next) : next)
      .map((line) => line.slice(Math.min(declared.depth, indentOf(line))).replace(/(?<=\S) {3,}/g, '  '))
      .map((line) => (/^(?:import\b|export (?:type )?[{*]|\/\/|\s*\*$)/.test(line) ? '' : line));
    return { file, line: declared.start + 1, trail: open.map(({ name }) => name), text: body.join('\n') };
  });
}
