import { pathToFileURL } from 'node:url';
import { positionAt } from '../../core/text.ts';
import type { CompiledPlace } from '../../project/abilities/compiled-place.ts';

/** Vite's React plugin numbers the lines after it has put its own on top. */
const compiledPlace: CompiledPlace = async (file, { line, column }, { devClients }, read) => {
  const client = devClients.find((url) => url.endsWith('/@vite/client'));
  if (!client || !/\.[jt]sx?$/.test(file.relative)) return undefined;
  const location = new URL(`../@fs${pathToFileURL(file.absolute).pathname}`, client).href;
  const text = await read(location);
  const offset = text.search(new RegExp(`lineNumber: ${Number(line)},\\s*columnNumber: ${Number(column)}\\b`));
  return offset < 0 ? undefined : { location, ...positionAt(text, offset) };
};

export default compiledPlace;
