// Detection needs a name and a list or two from a TOML manifest, which is too little to load a parser for.

/** The text between `[name]` and the next table. */
export function tomlTable(toml: string | undefined, name: string): string {
  const tables = (toml ?? '').split(/^(?=\[\[?[\w.-]+\])/m);
  return tables.find((table) => table.startsWith(`[${name}]`)) ?? '';
}

export function tomlString(table: string, key: string): string | undefined {
  return new RegExp(`^${key} *= *["']([^"'\n]*)`, 'm').exec(table)?.[1];
}

export function tomlStrings(table: string, key: string): string[] {
  const list = new RegExp(String.raw`^${key} *= *\[([^\]]*)`, 'm').exec(table)?.[1] ?? '';
  return [...list.replace(/#.*/g, '').matchAll(/["']([^"'\n]+)["']/g)].flatMap((item) => item[1] ?? []);
}
