/** A failure that the agent should read as it stands: it names the cause and the next step. */
export class PageError extends Error {
  override name = 'PageError';
}
