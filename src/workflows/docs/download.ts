import { decodeText } from '../../core/decode.ts';
import { codeOf, messageOf, ToolError } from '../../core/errors.ts';
import { clip, duration } from '../../core/text.ts';

const TIMEOUT_MS = 6000;
const USUAL_PAUSE_MS = 60_000;
const MAX_BYTES = 5 * 1024 * 1024;

export class DownloadError extends ToolError {
  constructor(
    url: string,
    what: string,
    readonly status?: number,
    /** Set for a rate limit: how long to leave the source alone. */
    readonly pauseMs?: number,
  ) {
    super(`${clip(url, 200)} ${what}.`);
  }
}

/** Until when each origin has asked to be left alone. Asking sooner can lengthen a ban. */
const pauses = new Map<string, number>();

export function urlUnder(base: string, path: string): string {
  return `${base.replace(/\/+$/, '')}/${path.replace(/^\/+/, '')}`;
}

function refusalOf(url: string, { status, headers }: Response): DownloadError {
  const isLimited = status === 429 || (status === 403 && headers.get('x-ratelimit-remaining') === '0');
  if (!isLimited) return new DownloadError(url, `answered ${status}${status === 404 ? ' (not found)' : ''}`, status);
  const pauseMs = Number(headers.get('retry-after')) * 1000 || USUAL_PAUSE_MS;
  return new DownloadError(url, `answered ${status} (rate limit); try again in ${duration(pauseMs)}`, status, pauseMs);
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
  const origin = URL.canParse(url) ? new URL(url).origin : url;
  const leftMs = (pauses.get(origin) ?? 0) - Date.now();
  if (leftMs > 0) throw new DownloadError(url, `was not asked for (rate limit); try again in ${duration(leftMs)}`);
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, deadline]) });
    if (response.ok) return await bodyOf(url, response);
    await response.body?.cancel();
    throw refusalOf(url, response);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof DownloadError && error.pauseMs) pauses.set(origin, Date.now() + error.pauseMs);
    if (error instanceof DownloadError) throw error;
    if (deadline.aborted) throw new DownloadError(url, `did not answer in ${duration(TIMEOUT_MS)}`);
    const cause = (error instanceof Error && error.cause) || error;
    throw new DownloadError(url, `could not be reached (${codeOf(cause) ?? messageOf(cause)})`);
  }
}
