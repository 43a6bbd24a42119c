const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public return
  static super switch this throw true try typeof undefined var void while with yield __proto__`.split(/\s+/),
);

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w{0,59}$/.test(name) && !RESERVED.has(name);
}
