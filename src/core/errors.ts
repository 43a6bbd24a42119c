/** A failure the caller can act on. Its message is shown as it stands, so it names the cause and the next step. */
export class ToolError extends Error {
  override name = 'ToolError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** The result, or undefined if the work throws. For where the cause of a failure makes no difference. */
export function quietly<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
