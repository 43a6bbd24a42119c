/** Lets code wait for a condition on state that messages change. */
export class Signal {
  private readonly waiters = new Set<() => void>();

  /** The state has changed. */
  raise(): void {
    for (const check of this.waiters) check();
  }

  /** The first truthy result of the check, or undefined once the time is up or the call is cancelled. */
  until<Result>(check: () => Result, limitMs: number, abort?: AbortSignal): Promise<Result | undefined> {
    return new Promise((resolve) => {
      const finish = (result?: Result): void => {
        clearTimeout(timer);
        this.waiters.delete(waiter);
        abort?.removeEventListener('abort', waiter);
        resolve(result);
      };
      const waiter = (): void => {
        const result = check();
        if (result || abort?.aborted) finish(result || undefined);
      };
      const timer = setTimeout(finish, limitMs);
      this.waiters.add(waiter);
      abort?.addEventListener('abort', waiter);
      waiter();
    });
  }
}
