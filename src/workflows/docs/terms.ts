const FILLER = new Set(
  'a an and are as at be by can do does for from how i in into is it me my of on or should that the this to what when why with'.split(
    ' ',
  ),
);

/** Rough, but the same for a question and its answer: `validating`, `validation` and `validates` meet. */
function stem(word: string): string {
  const singular = word.replace(/(?<=..)ies$/, 'y').replace(/(?<=..[^su])s$/, '');
  const root = singular.replace(/(?<=.{3})(?:ing|ed)$|(?<=.{4})ion$/, '');
  return root
    .replace(/(?<=.{3})e$/, '')
    .replace(/(?<=..)([^aeiou])\1$/, '$1')
    .replace(/(?<=.{5})at$/, '');
}

export function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+(?:_[\p{L}\p{N}]+)*/gu) ?? [];
}

/** An identifier counts whole and by its parts: `hasMany` answers both "hasMany" and "has many". */
export function termsOfWord(word: string): string[] {
  const parts = word.split(/_|(?<=\p{Ll})(?=\p{Lu})/u);
  return (parts.length > 1 ? [parts.join(''), ...parts] : parts).map((part) => stem(part.toLowerCase()));
}

/** The words of a question or a heading. Filler words count only where there is nothing else. */
export function keyWords(text: string): string[] {
  const words = wordsOf(text);
  const telling = words.filter((word) => !FILLER.has(word.toLowerCase()));
  return telling.length > 0 ? telling : words;
}

export function keyTerms(text: string): string[] {
  return [...new Set(keyWords(text).flatMap(termsOfWord))];
}
