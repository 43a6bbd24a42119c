import { nestSelectors } from '../../../protocol/css-selectors.ts';
import { blank } from '../source/project-texts.ts';

export interface WrittenRule {
  offset: number;
  /** With nesting resolved. */
  selectors: string[];
  conditions: string[];
  declarations: Map<string, string>;
  /** It takes declarations from elsewhere: `@apply`, `@include`, `@extend`. */
  borrows: boolean;
}

export interface Scanned {
  rules: WrittenRule[];
  imports: string[];
}

const QUOTED = String.raw`\\.|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|url\([^)"']*\)`;
const COMMENT = new RegExp(String.raw`${QUOTED}|(/\*[^]*?(?:\*/|$)|(?<![:\w])//[^\n]*)`, 'g');
const TOKEN = new RegExp(`${QUOTED}|[#@]\\{[^{}]*\\}|[{};]`, 'g');
const IMPORT = /^@(?:import|use|forward)\s+(?:url\()?["']?([^"')\s]+)/;

/** Only the content of a template's style tags. */
export function styleBlocksOf(template: string): string {
  return template.replaceAll(/(?:^|<\/style>)[^]*?(?:<style\b[^>]*>|$)/g, blank);
}

/** Reads CSS, SCSS and Less alike, and broken code as far as it goes: it is after places, not meaning. */
export function scanRules(source: string): Scanned {
  const text = source.replaceAll(COMMENT, (match, comment?: string) => (comment ? blank(match) : match));
  const scanned: Scanned = { rules: [], imports: [] };
  const open: WrittenRule[] = [];
  let start = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.length > 1) continue;
    const piece = text.slice(start, index).trimStart();
    const offset = index - piece.length;
    const outer = open.at(-1);
    start = index + 1;
    if (token === '{') {
      const { selectors = [], conditions = [] } = outer ?? {};
      const prelude = piece.trim().replace(/^@utility\s+/, '.');
      const head = prelude.startsWith('@')
        ? { selectors, conditions: [...conditions, prelude] }
        : { selectors: nestSelectors(prelude, selectors), conditions };
      const rule = { offset, ...head, declarations: new Map<string, string>(), borrows: false };
      open.push(rule);
      scanned.rules.push(rule);
      continue;
    }
    const imported = IMPORT.exec(piece)?.[1];
    const [, property, value = ''] = /^([\w-]+)\s*:([^]*)/.exec(piece) ?? [];
    if (imported) scanned.imports.push(imported);
    else if (property) outer?.declarations.set(property.toLowerCase(), value.trim());
    else if (outer && /^[@.]/.test(piece)) outer.borrows = true;
    if (token === '}') open.pop();
  }
  return scanned;
}
