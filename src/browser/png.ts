export interface Size {
  width: number;
  height: number;
}

/** A PNG's size stands at a fixed place in its header. */
export function sizeOfPng(png: Buffer): Size {
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}
