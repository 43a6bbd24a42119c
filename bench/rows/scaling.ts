import { PARSERS } from '../../test/support/parsers.ts';
import { inTurn, timed } from '../measure.ts';
import { ratioRow, type Row } from '../row.ts';

const USUAL_CHARACTERS = 200_000;
/** Ten times the input in ten times the time, with room for the garbage collector. Quadratic work would take 100×. */
const LINEAR = 15;

export async function scaling(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const { name, sample, parse } of PARSERS) {
    const copies = Math.ceil(USUAL_CHARACTERS / sample.length);
    const inputs = [
      { name: '2 MB', text: sample.repeat(10 * copies) },
      { name: '200 KB', text: sample.repeat(copies) },
    ];
    const times = await inTurn(inputs, { rounds: 9, warmUps: 2 }, ({ text }) => timed(() => parse(text)));
    rows.push(ratioRow(`Read 2 MB of ${name}`, times, 'ms', LINEAR));
  }
  return rows;
}
