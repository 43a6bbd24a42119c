import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { textOf } from '../../core/files.ts';
import { clip, positionAt } from '../../core/text.ts';

const MISMATCH = /^Hydration mismatch in <([\w-]+)>.*, client (?:([\w-]+)=|"(.*?)…?"$)?/;
const UNRESOLVED = /Failed to resolve (component|directive): ([\w-]+)/;

/** The tag whose binding or interpolation can have made that value, if only one can. */
function mismatchedTag(source: string, [, tag, attribute, text]: string[]): number | undefined {
  const fits = ([, attributes = '', content = '']: string[]): boolean => {
    if (attribute) return attributes.includes(`:${attribute}=`);
    const fixedParts = content.split(/\{\{.*?\}\}/s).map((part) => part.replace(/\s+/g, ' ').trim());
    return (
      attributes.includes('v-text=') || (fixedParts.length > 1 && fixedParts.every((part) => text?.includes(part)))
    );
  };
  const tags = source.matchAll(new RegExp(`<${tag}((?:\\s(?:"[^"]*"|[^>"])*)?)>((?:\\{\\{.*?\\}\\}|[^<])*)`, 'gs'));
  const [only, ...others] = [...tags].filter(fits);
  return others.length === 0 ? only?.index : undefined;
}

function offsetIn(source: string, message: string): number | undefined {
  const mismatch = MISMATCH.exec(message);
  if (mismatch) return mismatchedTag(source, mismatch);
  const [, kind, name] = UNRESOLVED.exec(message) ?? [];
  return name ? new RegExp(`${kind === 'component' ? '<' : 'v-'}${name}\\b`).exec(source)?.index : undefined;
}

/** Of some faults Vue knows the component and not the line. The template tells the rest. */
export function withTemplateLine({ workspace }: App, error: Diagnostic): Diagnostic {
  const file = !error.line && error.file?.endsWith('.vue') ? workspace.find(error.file) : undefined;
  const source = (file && textOf(file.absolute)) ?? '';
  const offset = offsetIn(source, error.message);
  if (offset === undefined) return error;
  const { line } = positionAt(source, offset);
  return { ...error, line, excerpt: clip(source.split('\n')[line - 1]?.trim() ?? '', 200) };
}
