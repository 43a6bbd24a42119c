import type { Readable } from 'node:stream';
import tar, { type Header } from 'tar-stream';

/** The regular files of a tar archive, with a way to read each. Nothing is written, so no name in it can do harm. */
export async function* tarFiles(archive: Readable): AsyncGenerator<{ header: Header; content: AsyncIterable<Buffer> }> {
  // Its types lack the option, which lets in the format from before POSIX.
  const entries = tar.extract({ allowUnknownFormat: true } as object);
  archive.on('error', (error) => entries.destroy(error)).pipe(entries as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of entries) {
      if (entry.header.type === 'file') yield { header: entry.header, content: entry as AsyncIterable<Buffer> };
      entry.resume();
    }
  } finally {
    archive.destroy();
  }
}
