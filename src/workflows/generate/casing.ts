import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';

const NAME = /^[A-Za-z][A-Za-z0-9]*(?:[-_ ][A-Za-z0-9]+)*$/;
const UNCOUNTABLE =
  /(?:^|_)(?:data|equipment|feedback|fish|information|media|metadata|money|news|series|sheep|software|species|staff)$/;
const PLURALS: [RegExp, string][] = [
  [/person$/, 'people'],
  [/child$/, 'children'],
  [/(^|_|wo)man$/, '$1men'],
  [/quiz$/, 'quizzes'],
  [/sis$/, 'ses'],
  [/(kni|wi|li)fe$/, '$1ves'],
  [/(lea|el|al|thie)f$/, '$1ves'],
  [/(her|potat|tomat)o$/, '$1oes'],
  [/([^aeiou])y$/, '$1ies'],
  [/(ss|us|ias|x|z|ch|sh)$/, '$1es'],
  [/s?$/, 's'],
];

/** `BlogPost` and `blog-post` give `blog_post`. */
export function snakeCase(name: string): string {
  const split = name.replace(/([a-z\d])([A-Z])/g, '$1_$2').replace(/([A-Z])([A-Z][a-z])/g, '$1_$2');
  return split.replace(/[^A-Za-z\d]+/g, '_').toLowerCase();
}

export function kebabCase(name: string): string {
  return snakeCase(name).replaceAll('_', '-');
}

/** Capitals that are there already stay: `APIKey`. */
export function pascalCase(name: string): string {
  return name.replace(/(?:^|[^A-Za-z\d]+)([A-Za-z\d]?)/g, (_, first: string) => first.toUpperCase());
}

export function camelCase(name: string): string {
  return pascalCase(snakeCase(name)).replace(/^./, (first) => first.toLowerCase());
}

/** The plural of a snake_case name. It knows common English only: where a framework derives a name, ask the framework. */
export function plural(name: string): string {
  const rule = UNCOUNTABLE.test(name) ? undefined : PLURALS.find(([ending]) => ending.test(name));
  return rule ? name.replace(...rule) : name;
}

/** The class name for what a caller typed. Refuses whatever could not stand in code as a name. */
export function className(name: string): string {
  if (name.length <= 60 && NAME.test(name)) return pascalCase(name);
  throw new ToolError(
    `${JSON.stringify(clip(name, 80))} cannot be a class name. Use letters and digits, starting with a letter: BlogPost.`,
  );
}

/** `UserCard` gives `User card`. */
export function inWords(name: string): string {
  const words = snakeCase(name).replaceAll('_', ' ').trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
