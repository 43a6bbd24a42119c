import { grouped } from './grouped.ts';

/** The oldest item of the largest group: the one to give up when there is no room, so that a flood evicts only itself. */
export function mostCommon<Item>(oldestFirst: Iterable<Item>, groupOf: (item: Item) => string): Item | undefined {
  const groups = grouped(oldestFirst, groupOf).map(([, items]) => items);
  return groups.toSorted((a, b) => b.length - a.length)[0]?.[0];
}

/** One item of each group, then a second of each, and so on; so that a list cut short shows every kind. */
export function variedFirst<Item>(items: Item[], groupOf: (item: Item) => string): Item[] {
  const ranked = grouped(items, groupOf).flatMap(([, group]) => group.map((item, rank) => ({ item, rank })));
  return ranked.toSorted((a, b) => a.rank - b.rank).map(({ item }) => item);
}
