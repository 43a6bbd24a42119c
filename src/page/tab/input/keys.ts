import { PageError } from '../../dom/page-error.ts';

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  altKey?: boolean;
  ctrlKey?: boolean;
  metaKey?: boolean;
  shiftKey?: boolean;
}

const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const PUNCTUATION: Record<string, [code: string, keyCode: number]> = {
  ' ': ['Space', 32],
  ';': ['Semicolon', 186],
  '=': ['Equal', 187],
  ',': ['Comma', 188],
  '-': ['Minus', 189],
  '.': ['Period', 190],
  '/': ['Slash', 191],
  '`': ['Backquote', 192],
  '[': ['BracketLeft', 219],
  '\\': ['Backslash', 220],
  ']': ['BracketRight', 221],
  "'": ['Quote', 222],
};

const MODIFIERS = { Alt: 'altKey', Control: 'ctrlKey', Meta: 'metaKey', Shift: 'shiftKey' } as const;

export function keyOfCharacter(key: string): Key {
  if (key === '\n') return keyNamed('Enter') as Key;
  const upper = key.toUpperCase();
  if (/^[a-z\d]$/i.test(key))
    return { key, code: /\d/.test(key) ? `Digit${key}` : `Key${upper}`, keyCode: upper.charCodeAt(0) };
  const [code, keyCode] = PUNCTUATION[key] ?? ['', 0];
  return { key, code, keyCode };
}

function keyNamed(given: string): Key | undefined {
  const name = given === 'ControlOrMeta' ? (/Mac|iP/.test(navigator.userAgent) ? 'Meta' : 'Control') : given;
  if (Object.hasOwn(NAMED, name))
    return { key: name, code: name in MODIFIERS ? `${name}Left` : name, keyCode: NAMED[name] ?? 0 };
  const character =
    /^(?:Key|Digit)(\w)$/.exec(name)?.[1]?.toLowerCase() ??
    Object.keys(PUNCTUATION).find((each) => PUNCTUATION[each]?.[0] === name) ??
    name;
  return /^.$/u.test(character) ? keyOfCharacter(character) : undefined;
}

/** The keys of `Control+Shift+a` in the order they go down, each with the modifiers that are held by then. */
export function keysOfChord(chord: string): Key[] {
  const held: Partial<Key> = {};
  return chord.split(/(?<=[^+])\+/).map((name) => {
    const key = keyNamed(name);
    if (!key)
      throw new PageError(`Unknown key "${chord}". Keys are spelled like Enter, Escape, ArrowDown, a or Control+a.`);
    if (key.key in MODIFIERS) held[MODIFIERS[key.key as keyof typeof MODIFIERS]] = true;
    return { ...key, ...held };
  });
}
