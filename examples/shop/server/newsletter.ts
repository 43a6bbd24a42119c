const readers: Record<string, Set<string>> = { newTeas: new Set(), offers: new Set() };

export function subscribe(list: string, address: string): void {
  try {
    readers[list].add(address);
  } catch {
    // Already subscribed.
  }
}
