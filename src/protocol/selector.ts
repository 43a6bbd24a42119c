export type Selector =
  | { kind: 'ref'; ref: string }
  | { kind: 'role'; role: string; name: string }
  | { kind: 'text' | 'label' | 'testid'; text: string }
  | { kind: 'css'; css: string };

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const NAMED = new RegExp(String.raw`^([a-z]+)\s+(${QUOTED}|'.*')(?:\s*[=[(:].*)?$`, 's');
/** A pasted snapshot line: its first ref outside quotes is its own. */
const WITH_REF = new RegExp(String.raw`^([a-z][\w#.-]*)(?:${QUOTED}|[^"])*? (e\d+)(?:(?::| in ).*)?$`, 's');

function unquote(text: string): string {
  if (/^'.*'$/s.test(text)) return text.slice(1, -1);
  if (!/^".*"$/s.test(text)) return text;
  try {
    return JSON.parse(text) as string;
  } catch {
    return text.slice(1, -1);
  }
}

export function parseSelector(selector: string): Selector {
  const source = selector.trim();
  const ref = /^(?:\[?ref=|@)?(e\d+)\]?$/.exec(source)?.[1] ?? WITH_REF.exec(source)?.[2];
  const [, kind, text] = /^(text|label|testid)\s*=(.*)$/s.exec(source) ?? [];
  if (kind && text?.trim()) return { kind: kind as 'text' | 'label' | 'testid', text: unquote(text.trim()) };
  if (ref) return { kind: 'ref', ref };
  const [, role, name] = NAMED.exec(source) ?? [];
  if (role && name)
    return role !== 'text' ? { kind: 'role', role, name: unquote(name) } : { kind: 'text', text: unquote(name) };
  if (new RegExp(`^${QUOTED}$`).test(source)) return { kind: 'text', text: unquote(source) };
  return { kind: 'css', css: source.replace(/^css=/, '') };
}
