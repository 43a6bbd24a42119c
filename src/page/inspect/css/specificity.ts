import { splitOutside } from '../../../protocol/css-selectors.ts';

const [ID, CLASS, TYPE] = [1e6, 1e3, 1];
const NAME = String.raw`(?:\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+`;
const ATTRIBUTE = String.raw`\[(?:"(?:[^"\\]|\\.)*"|\\.|[^\]])*\]`;
const PART = new RegExp(`${ATTRIBUTE}|(?:[#.]|::?)?${NAME}\\(?`, 'i');

/** Where the bracket that opened just before `text` closes. */
function closingOf(text: string): number {
  let depth = 1;
  for (const { 0: token, index } of text.matchAll(/\\.|"(?:[^"\\]|\\.)*"|[()]/g)) {
    if (token === '(') depth += 1;
    if (token === ')' && --depth === 0) return index;
  }
  return text.length;
}

function ofFunction(name: string, argument: string): number {
  const highest = (list = ''): number => Math.max(0, ...splitOutside(list, ',').map(specificityOf));
  if (name === ':where(') return 0;
  if (/^:(?:is|not|has)\($/.test(name)) return highest(argument);
  return CLASS + highest(name.startsWith(':nth-') ? argument.split(' of ')[1] : '');
}

/** The specificity of one complex selector, as a number that compares as it does. */
export function specificityOf(selector: string): number {
  let total = 0;
  let rest = selector;
  for (let match = PART.exec(rest); match; match = PART.exec(rest)) {
    const [part] = match;
    rest = rest.slice(match.index + part.length);
    if (part.startsWith(':') && part.endsWith('(')) {
      const end = closingOf(rest);
      total += ofFunction(part, rest.slice(0, end));
      rest = rest.slice(end + 1);
    } else if (part.startsWith('#')) total += ID;
    else total += /^(?:[.[]|:(?!:))/.test(part) ? CLASS : TYPE;
  }
  return total;
}
