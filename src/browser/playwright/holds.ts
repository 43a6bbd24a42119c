interface Hold {
  label: string;
  minor: boolean;
}

export type Release = () => void;

/** What settling must wait for and the page script cannot see: documents, scripts, images, downloads, popups. */
export class Holds {
  private readonly holds = new Set<Hold>();
  private readonly listeners = new Set<() => void>();
  /** Not yet released, though nobody may wait for them any more. */
  private readonly open = new Set<Hold>();
  private changes = { major: 0, minor: 0 };

  /** A hold with a limit lapses by itself. A minor one is for something that a page may go on loading for ever. */
  add(label: string, { limitMs, minor = false }: { limitMs?: number; minor?: boolean } = {}): Release {
    const hold = { label, minor };
    const release = (): void => {
      clearTimeout(timer);
      this.open.delete(hold);
      if (this.holds.delete(hold)) this.changed(hold);
    };
    const timer = limitMs === undefined ? undefined : setTimeout(release, limitMs).unref();
    this.holds.add(hold);
    if (!minor) this.open.add(hold);
    this.changed(hold);
    return release;
  }

  /** The latest request that is still on its way. */
  get outlasting(): string | undefined {
    return [...this.open].findLast(({ label }) => label.startsWith('GET '))?.label;
  }

  /** Grows whenever a hold comes or goes. */
  progress(withMinor: boolean): number {
    return this.changes.major + (withMinor ? this.changes.minor : 0);
  }

  labels(withMinor: boolean): string[] {
    return [...this.holds].filter(({ minor }) => withMinor || !minor).map(({ label }) => label);
  }

  async released(limitMs: number, withMinor: boolean): Promise<void> {
    const free = (): boolean => {
      for (const { minor } of this.holds) if (withMinor || !minor) return false;
      return true;
    };
    if (free()) return;
    await new Promise<void>((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.listeners.delete(check);
        resolve();
      };
      const check = (): void => {
        if (free()) finish();
      };
      const timer = setTimeout(finish, limitMs);
      this.listeners.add(check);
    });
  }

  /** What outlasted one action does not hold up the next. */
  clear(): void {
    this.holds.clear();
    for (const listener of this.listeners) listener();
  }

  private changed({ minor }: Hold): void {
    this.changes[minor ? 'minor' : 'major'] += 1;
    for (const listener of this.listeners) listener();
  }
}
