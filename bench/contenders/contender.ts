import type { Launch, Session } from './session.ts';

/** One server's own calls for each piece of work. */
export interface Moves {
  /** Loads a page, with whatever else it takes to get its outline. */
  navigate(url: string): Promise<string>;
  /** Loads a page in one call. */
  load(url: string): Promise<string>;
  snapshot(): Promise<string>;
  /** What `click` and `fill` take for this element. */
  locate(role: string, name: string): Promise<string>;
  /** Clicks, and sees what changed. */
  click(element: string): Promise<string>;
  fill(element: string, value: string): Promise<string>;
  /** The further calls that might tell where an error is, the likeliest first. Each is made when it is asked for. */
  investigate(): AsyncGenerator<string>;
  /** Likewise after an edit has broken the build. */
  investigateBuild(url: string): AsyncGenerator<string>;
  /** Likewise for the rule that makes the page too wide for a phone. */
  investigateOverflow(): AsyncGenerator<string>;
}

export interface Contender {
  name: string;
  launch(root: string): Launch;
  moves(session: Session): Moves;
}

export const PHONE = { width: 375, height: 667 };

/** Runs in the page, for a peer: the elements that stick out, as an agent would look for them. */
export const FIND_OVERFLOW = `() => [...document.body.querySelectorAll('*')]
  .filter((element) => element.getBoundingClientRect().right > document.documentElement.clientWidth)
  .map((element) => element.textContent)`;

export function firstGroup(pattern: RegExp, text: string): string {
  const found = pattern.exec(text)?.[1];
  if (found === undefined) throw new Error(`Nothing matches ${pattern} in:\n${text.slice(0, 1000)}`);
  return found;
}
