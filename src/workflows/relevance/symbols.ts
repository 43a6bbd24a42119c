// Patterns rather than syntax trees: they serve every language, files with syntax errors, and thousands of files a call.

const DEFINITIONS = [
  /\b(?:function\*?|class|interface|enum|trait|struct|def|fn|func(?: \([^)\n]{0,80}\))?) +(?:self\.)?([A-Za-z_$][\w$]*)/g,
  /^(?:export +)?(?:const|let|var|type|module|model) +([A-Za-z_$][\w$]*)/gm,
  /^[ \t]{1,8}(?:(?:const|private|public|protected|static|async) )*([A-Za-z_$][\w$]*) *[=:] *(?:async *)?(?:\([^()\n]{0,200}\)(?:: [^=\n]{1,80})? *=>|useCallback\b)/gm,
  /^[ \t]{1,8}(?:(?:private|public|protected|static|async|get|set) )*(?!(?:if|for|while|switch|catch|function|foreach|elseif)\b)([A-Za-z_$][\w$]*)\([^()\n]{0,200}\)(?:: [^{\n]{1,80})? \{\r?$/gm,
  /^([A-Z][A-Z0-9_]{2,}) *=/gm,
];

/** The functions, classes, methods, types and top-level constants that a file defines. */
export function definedNames(text: string): string[] {
  return [...new Set(DEFINITIONS.flatMap((pattern) => [...text.matchAll(pattern)].flatMap((match) => match[1] ?? [])))];
}

/** Where a name stands as a whole word, or -1. */
export function indexOfName(text: string, name: string): number {
  if (name === '') return -1;
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) return at;
  }
  return -1;
}
