import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { walk } from '../../../source/syntax/walk.ts';
import { commonest, type Neighbours } from './neighbours.ts';

export interface Style {
  quote: string;
  semicolons: boolean;
  trailingCommas: boolean;
  indent: string;
  lineEnding: string;
}

const ENDS_IN_SEMICOLON = ['ImportDeclaration', 'ExpressionStatement', 'ReturnStatement'];

function quoteOf(source: SourceFile): string | undefined {
  const strings = [...walk(source.program)].filter(
    (node) => node.type === 'Literal' && typeof node.value === 'string' && node.parent?.type !== 'JSXAttribute',
  );
  return commonest(strings.map(({ start }) => source.text.charAt(start)));
}

function semicolonsOf(source: SourceFile): boolean | undefined {
  const statements = [...walk(source.program)].filter(({ type }) => ENDS_IN_SEMICOLON.includes(type));
  return commonest(statements.map(({ end }) => source.text[end - 1] === ';'));
}

function trailingCommasOf(source: SourceFile): boolean | undefined {
  const objects = [...walk(source.program)].filter(({ type }) => type === 'ObjectExpression');
  const endings = objects.map((node) => /(\S)\s*\n\s*\}$/.exec(source.textOf(node).slice(-200))?.[1]);
  return commonest(endings.filter((last) => last !== undefined).map((last) => last === ','));
}

/** The usual step by which a line is indented further than the one before it. */
function indentOf({ text }: SourceFile): string | undefined {
  const margins = text.match(/^[ \t]*(?=[^\s*])/gm) ?? [];
  const steps = margins.map((margin, index) => margin.slice(margins[index - 1]?.length ?? 0));
  return commonest(steps.filter((step) => ['\t', '  ', '   ', '    '].includes(step)));
}

function lineEndingOf({ text }: SourceFile): string | undefined {
  return /\r?\n/.exec(text)?.[0];
}

/** How code in a folder is written. A file that is being edited has the first word. */
export function styleAt(neighbours: Neighbours, folder: string, edited?: SourceFile): Style {
  const usual = <Value>(opinion: (source: SourceFile) => Value | undefined): Value | undefined =>
    (edited && opinion(edited)) ?? neighbours.usual(folder, neighbours.code, opinion);
  return {
    quote: usual(quoteOf) ?? "'",
    semicolons: usual(semicolonsOf) ?? true,
    trailingCommas: usual(trailingCommasOf) ?? true,
    indent: usual(indentOf) ?? '  ',
    lineEnding: usual(lineEndingOf) ?? '\n',
  };
}

/** Templates and strings are matched whole, so that what is inside them is not taken for code. */
const TOKEN = /`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|;$|,(?=\n\s*[}\])])/gm;

/** Respaces code that is written with two spaces and LF. */
export function respaced(code: string, { indent, lineEnding }: Style): string {
  return code.replace(/^(?: {2})+/gm, (margin) => indent.repeat(margin.length / 2)).replaceAll('\n', lineEnding);
}

/** Our templates have single quotes, semicolons, trailing commas and two spaces. This gives them the project's. */
export function restyled(code: string, style: Style): string {
  const converted = code.replace(TOKEN, (token) => {
    if (token === ';') return style.semicolons ? token : '';
    if (token === ',') return style.trailingCommas ? token : '';
    return /^'[^"\\]*'$/.test(token) ? style.quote + token.slice(1, -1) + style.quote : token;
  });
  return respaced(converted, style);
}

/** Joins the parts of a file that are there, with an empty line between them. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
