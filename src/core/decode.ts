import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';

const declaredIn = (contentType: string): string | undefined =>
  normalizeEncoding(/charset="?([^\s";]+)/i.exec(contentType)?.[1] ?? '') ?? undefined;

/** Bytes as a browser reads them: by their BOM, which is dropped, else by the declared charset, else as UTF-8. */
export function decodeText(bytes: Uint8Array, contentType = ''): string {
  return legacyHookDecode(bytes, declaredIn(contentType));
}

/** The one encoding in use in which ASCII is not one byte a letter. */
export function isUtf16(bytes: Uint8Array, contentType = ''): boolean {
  return (getBOMEncoding(bytes) ?? declaredIn(contentType) ?? '').startsWith('utf-16');
}

/** For text that comes in pieces: decodes by the BOM among its first bytes, else as UTF-8. */
export function decoderFor(start: Uint8Array): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(start) ?? 'utf-8');
}
