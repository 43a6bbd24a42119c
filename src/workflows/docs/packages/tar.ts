const BLOCK = 512;

function field(bytes: Buffer, start: number, length: number): string {
  return bytes.toString('utf8', start, start + length).split('\0', 1)[0] ?? '';
}

/** The regular files of a tar archive, in memory. Nothing is written, so no name in it can do harm. */
export function* tarFiles(archive: Buffer): Generator<[name: string, content: Buffer]> {
  let longName: string | undefined;
  for (let at = 0; at + BLOCK <= archive.length;) {
    const size = Number.parseInt(field(archive, at + 124, 12), 8);
    if (!(size >= 0)) return;
    const type = field(archive, at + 156, 1);
    const content = archive.subarray(at + BLOCK, at + BLOCK + size);
    const name = longName ?? [field(archive, at + 345, 155), field(archive, at, 100)].filter(Boolean).join('/');
    if (type === '0' || type === '') yield [name, content];
    // A name too long for the header comes in an entry before it: `x` in POSIX archives, `L` in GNU's.
    if (type === 'x') longName = /^\d+ path=(.*)$/m.exec(content.toString())?.[1];
    else longName = type === 'L' ? field(content, 0, size) : undefined;
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
}
