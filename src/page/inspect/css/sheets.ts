import facts from 'virtual:facts';
import type { Sheet } from '../../../protocol/inspection.ts';
import type { Root } from '../../dom/tree.ts';

/** Copies of the sheets from other origins, made from the text that the server supplied. */
const copies = new WeakMap<CSSStyleSheet, CSSStyleSheet | undefined>();

export function sheetsOf(root: Root): CSSStyleSheet[] {
  return [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
}

export function rulesOf(sheet: CSSStyleSheet): CSSRuleList | undefined {
  try {
    return sheet.cssRules;
  } catch {
    return copies.get(sheet)?.cssRules;
  }
}

function closedSheets(sheets = sheetsOf(document)): CSSStyleSheet[] {
  return sheets.flatMap((sheet) => {
    const rules = rulesOf(sheet);
    if (!rules) return [sheet];
    return closedSheets([...rules].flatMap((rule) => (rule as CSSImportRule).styleSheet ?? []));
  });
}

export function unreadSheets(): string[] {
  return closedSheets().flatMap((sheet) => (copies.has(sheet) ? [] : (sheet.href ?? [])));
}

export function supplySheets(texts: Record<string, string | undefined>): string[] {
  for (const sheet of closedSheets()) {
    const text = texts[sheet.href ?? ''];
    const copy = text === undefined ? undefined : new CSSStyleSheet();
    // A constructed sheet takes no imports, and would say so on the app's console.
    copy?.replaceSync(text?.replaceAll(/@import\s(?:"[^"]*"|'[^']*'|\([^)]*\)|[^;"'(])*;/g, '') ?? '');
    copies.set(sheet, copy);
  }
  return closedSheets().flatMap((sheet) => sheet.href ?? []);
}

export function describeSheet(sheet: CSSStyleSheet): Sheet {
  const owner = sheet.ownerNode as Element | null;
  const text = sheet.href ? '' : (owner?.textContent ?? '');
  return {
    href: sheet.href ?? undefined,
    file: facts.styleFileAttributes.map((name) => owner?.getAttribute(name)).find(Boolean) ?? undefined,
    text: text.includes('# sourceMappingURL=data:') && text.length < 4_000_000 ? text : undefined,
    documentUrl: owner?.ownerDocument.URL ?? document.URL,
  };
}
