const HUGE = 'x'.repeat(1_100_000);
const DEEP = JSON.parse(`${'{"a":['.repeat(500)}${']}'.repeat(500)}`);
const BAD_TEXTS = ['', HUGE, '--output=../escaped', '../escaped', '\0\uD800'];

/** Short, whole, and no crash of ours. */
export const isClear = (text: string) =>
  text !== '' && text.length <= 10_000 && text.isWellFormed() && !/^Unexpected failure/m.test(text);

/** A value that passes validation, so that the bad one beside it reaches the tool. */
function plain(schema, origin: string, name = '') {
  if (schema.enum) return schema.enum[0];
  if (schema.items) return [plain(schema.items, origin)];
  if (schema.type === 'object') {
    return Object.fromEntries((schema.required ?? []).map((key) => [key, plain(schema.properties[key], origin, key)]));
  }
  return { string: /url/i.test(name) ? origin : 'plain', boolean: true }[schema.type] ?? 1;
}

function badValues(schema, origin: string): unknown[] {
  const { items, properties, type } = schema;
  const inside = items
    ? [[], Array(20_000).fill(plain(items, origin)), ...badValues(items, origin).map((item) => [item])]
    : properties
      ? variantsOf(schema, origin)
      : type === 'object'
        ? BAD_TEXTS.flatMap((text) => [{ [text]: 'plain' }, { plain: text }])
        : [];
  const own = { string: BAD_TEXTS, integer: [-1, 0.5, 2 ** 53], number: [-1, 1e308] }[type] ?? ['nonsense'];
  return [DEEP, ...own, ...inside];
}

/** Arguments with one member missing or bad. Addresses are of `origin`. `sound` are arguments with which the tool works. */
export function variantsOf(schema, origin: string, sound = plain(schema, origin)): object[] {
  const missing = Object.keys(sound).map((name) => ({ ...sound, [name]: undefined }));
  const bad = Object.entries(schema.properties ?? {}).flatMap(([name, member]) =>
    badValues(member, origin).map((value) => ({ ...sound, [name]: value })),
  );
  return [...missing, ...bad];
}
