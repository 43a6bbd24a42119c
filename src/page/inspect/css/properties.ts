import { splitOutside } from '../../../protocol/css-selectors.ts';

export interface Written {
  property: string;
  value: string;
  important: boolean;
  /** The physical longhands that it sets. */
  longhands: string[];
}

const INHERITED =
  /^(?:--|color$|font|line-height|letter-spacing|word-|text-(?:align|indent|transform|shadow|wrap)|white-space|overflow-wrap|visibility|cursor|direction|list-style|pointer-events|fill|stroke|hyphens|border-(?:collapse|spacing))/;
const scratch = document.createElementNS('http://www.w3.org/1999/xhtml', 'div').style;

export function isInherited(property: string): boolean {
  return INHERITED.test(property);
}

/** `margin-inline-start` competes with `margin-left`. Horizontal writing is assumed. */
function physical(longhand: string, isRtl: boolean): string {
  const [start, end] = isRtl ? ['right', 'left'] : ['left', 'right'];
  const names: Record<string, string> = {
    'inline-start': start,
    'inline-end': end,
    'block-start': 'top',
    'block-end': 'bottom',
    'inline-size': 'width',
    'block-size': 'height',
  };
  return longhand.replace(/(?:inset-)?((?:inline|block)-(?:start|end|size))/, (_, name: string) => names[name] ?? name);
}

/** Empty for a property that the browser does not know. */
export function longhandsOf(property: string, isRtl: boolean): string[] {
  if (property.startsWith('--')) return [property];
  scratch.cssText = '';
  scratch.setProperty(property, 'inherit');
  return [...scratch].map((longhand) => physical(longhand, isRtl));
}

/** A block's declarations, with shorthands kept whole. */
export function declarationsOf(style: CSSStyleDeclaration, isRtl: boolean): Written[] {
  return splitOutside(style.cssText, ';').map((text) => {
    const colon = text.indexOf(':');
    const property = text.slice(0, colon);
    // A shorthand with var() that is partly set again in the same block leaves its other parts without a text.
    const value = text.slice(colon + 1).trim() || '…';
    return { property, value, important: value.endsWith('!important'), longhands: longhandsOf(property, isRtl) };
  });
}
