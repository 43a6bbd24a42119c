/** `Map.groupBy`, which Node 20 lacks. The groups are in the order of their first items. */
export function grouped<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): [Key, [Item, ...Item[]]][] {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups];
}

/** One item for each key: the last, in the place of the first. */
export function distinct<Item>(items: Item[], keyOf: (item: Item) => unknown = JSON.stringify): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
