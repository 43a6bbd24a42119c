import type { Box } from '../../protocol/commands.ts';

/** Changed pixels that lie close together. */
export interface Area extends Box {
  pixels: number;
}

/** Pixels are gathered in square cells this wide, and touching cells make one area: the words of a line, say. */
const CELL = 8;

export function joined(a: Area, b: Area): Area {
  const x = Math.min(a.x, b.x);
  const y = Math.min(a.y, b.y);
  const width = Math.max(a.x + a.width, b.x + b.width) - x;
  const height = Math.max(a.y + a.height, b.y + b.height) - y;
  return { x, y, width, height, pixels: a.pixels + b.pixels };
}

/** Largest first. */
export function areasOf(width: number, height: number, isChanged: (pixel: number) => boolean): Area[] {
  // The spare column keeps a row's last cell from touching the next row's first.
  const columns = Math.ceil(width / CELL) + 1;
  const cells = new Map<number, Area>();
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (!isChanged(y * width + x)) continue;
      const index = Math.floor(y / CELL) * columns + Math.floor(x / CELL);
      const pixel = { x, y, width: 1, height: 1, pixels: 1 };
      const cell = cells.get(index);
      cells.set(index, cell ? joined(cell, pixel) : pixel);
    }
  }
  const neighbours = [-columns, 0, columns].flatMap((row) => [row - 1, row, row + 1]);
  const areas: Area[] = [];
  for (const [start, first] of cells) {
    let area = first;
    cells.delete(start);
    const reached = [start];
    for (const index of reached) {
      for (const next of neighbours.map((offset) => index + offset)) {
        const cell = cells.get(next);
        if (!cell) continue;
        cells.delete(next);
        area = joined(area, cell);
        reached.push(next);
      }
    }
    areas.push(area);
  }
  return areas.sort((a, b) => b.pixels - a.pixels);
}
