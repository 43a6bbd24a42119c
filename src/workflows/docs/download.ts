import { decodeText } from '../../core/decode.ts';
import { codeOf, messageOf, ToolError } from '../../core/errors.ts';
import { clip, duration } from '../../core/text.ts';

const TIMEOUT_MS = 6000;
const MAX_BYTES = 5 * 1024 * 1024;

export class DownloadError extends ToolError {
  constructor(
    url: string,
    what: string,
    readonly status?: number,
  ) {
    super(`${clip(url, 200)} ${what}.`);
  }
}

export function urlUnder(base: string, path: string): string {
  return `${base.replace(/\/+$/, '')}/${path.replace(/^\/+/, '')}`;
}

function refusalOf({ status, headers }: Response): string {
  const isLimited = status === 429 || (status === 403 && headers.get('x-ratelimit-remaining') === '0');
  if (!isLimited) return `answered ${status}${status === 404 ? ' (not found)' : ''}`;
  const seconds = Number(headers.get('retry-after'));
  return `answered ${status} (rate limit); try again ${seconds > 0 ? `in ${duration(seconds * 1000)}` : 'later'}`;
}

async function bodyOf(url: string, response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new DownloadError(url, 'sent more than 5 MB');
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

/** The text at a URL, within seconds. Every failure but a cancellation is a DownloadError that names the cause. */
export async function download(url: string, signal: AbortSignal): Promise<string> {
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, deadline]) });
    if (response.ok) return await bodyOf(url, response);
    await response.body?.cancel();
    throw new DownloadError(url, refusalOf(response), response.status);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof DownloadError) throw error;
    if (deadline.aborted) throw new DownloadError(url, `did not answer in ${duration(TIMEOUT_MS)}`);
    const cause = (error instanceof Error && error.cause) || error;
    throw new DownloadError(url, `could not be reached (${codeOf(cause) ?? messageOf(cause)})`);
  }
}
