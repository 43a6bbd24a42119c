import type { CssRule } from '../../../browser/inspection/css/rule-source.ts';
import type { Finding } from '../../../browser/inspection/tracer.ts';
import { placeText } from '../../../core/diagnostic.ts';
import { clip, counted, indent, lines } from '../../../core/text.ts';

const DECLARATIONS_SHOWN = 12;

/** `src/App.css:12 @media (width < 600px) .card { width: 400px } overridden: color` */
export function ruleText(rule: CssRule): string {
  const { selector, conditions, declarations, inheritedFrom } = rule;
  const inForce = declarations.filter(({ overridden }) => !overridden);
  const lost = declarations.filter(({ overridden }) => overridden);
  const block = (shown: CssRule['declarations']): string => {
    const written = shown.slice(0, DECLARATIONS_SHOWN).map(({ property, value }) => `${property}: ${value}`);
    return `{ ${[...written, ...(shown.length > written.length ? [`${shown.length - written.length} more`] : [])].join('; ')} }`;
  };
  const parts = [
    rule.file ? placeText(rule) : rule.origin && `(${rule.origin})`,
    ...conditions.filter((condition) => rule.file ?? !condition.startsWith('@layer')),
    clip(rule.file ? selector : selector.replaceAll('\\', ''), 120) || 'style attribute',
    inForce.length > 0 && block(inForce),
    lost.length > 0 && `overridden: ${block(lost)}`,
    inheritedFrom && `inherited from ${inheritedFrom}`,
  ];
  return parts.filter(Boolean).join(' ');
}

export function unreadText(sheets: string[]): string | false {
  const [first] = sheets;
  return (
    first !== undefined &&
    `not read, being from another origin: ${counted(sheets.length, 'stylesheet')} (${clip(first, 80)})`
  );
}

/** `button "Save" e4 at src/Button.tsx:5, used at src/App.tsx:20` */
export function subjectText({ element, ref, file, line, owner, sourceNote }: Finding): string {
  const used = owner?.file && owner.file !== file && !/(?:^|\/)(?:main|index)\.\w+$/.test(owner.file);
  const where = file && `at ${placeText({ file, line })}${used ? `, used at ${placeText(owner)}` : ''}`;
  return [element, ref, where, file && sourceNote?.startsWith('matched') && '(matched by its markup)']
    .filter(Boolean)
    .join(' ');
}

export function findingText(finding: Finding): string {
  return lines(finding.message, indent(lines(subjectText(finding), finding.rules.map(ruleText), finding.advice)));
}
