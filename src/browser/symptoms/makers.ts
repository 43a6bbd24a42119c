export const JOINING = /\$\{|\s\+\s/;

/** What code looks like that can make such a word. JSX and Vue themselves show nothing for `undefined`. */
export const MAKERS: Record<string, RegExp> = {
  NaN: /\s[-+*/%]\s|toFixed|Number|parse|Math\.|format/,
  'Invalid Date': /date|time|At\b/i,
  undefined: /\$\{|\s\+\s|\(/,
};

/** The same for code that evidently works out a text, and does not just show one that it was given. */
export const BUILDERS: Record<string, RegExp> = {
  NaN: /\s[-+*/%]\s|toFixed\(|Number\(|parse(?:Int|Float)\(|Math\./,
  'Invalid Date': /new Date\(|toLocale\w*String\(/,
  undefined: JOINING,
  '[object Object]': JOINING,
};
