import { phpFrames } from '../../errors/frames/php.ts';
import { endOfTrace } from '../../errors/logs/end-of-trace.ts';
import type { ErrorFacts } from '../../project/abilities/errors.ts';
import { serverError, skipWhile, type LogFormat } from '../../project/abilities/log-format.ts';

const HEADER = /^([A-Z]+) - \d{4}-\d\d-\d\d [\d:.]+ --> (.*)$/;
const ERROR_LEVEL = /^(?:ERROR|CRITICAL|ALERT|EMERGENCY)$/;
const PLACE = /^in (.+) on line (\d+)\.$/;
const FRAME = /^ *\d+ \S/;
const MESSAGE_LINES = 50;
const FOLDERS: Record<string, string> = {
  APPPATH: 'app/',
  ROOTPATH: '',
  FCPATH: 'public/',
  VENDORPATH: 'vendor/',
  SYSTEMPATH: 'vendor/codeigniter4/framework/system/',
};

const entry: LogFormat = (lines, index) => {
  const [, level, first = ''] = HEADER.exec(lines[index] ?? '') ?? [];
  if (!level) return undefined;
  const placeAt = skipWhile(lines, index + 1, (line) => !HEADER.test(line) && !PLACE.test(line), MESSAGE_LINES);
  const [, file, line] = PLACE.exec(lines[placeAt] ?? '') ?? [];
  const next = file ? endOfTrace(lines, placeAt + 1, HEADER, FRAME) : index + 1;
  // A failed query is logged, then thrown, and then each of its causes is logged again.
  const following = HEADER.exec(lines[next] ?? '');
  const isRepeated = level === 'ERROR' && following?.[1] === 'CRITICAL' && following[2]?.endsWith(first);
  if (!ERROR_LEVEL.test(level) || isRepeated || first.startsWith('[Caused by] ')) return { next };
  if (!file) return { next, error: serverError(first) };

  const rest = lines.slice(index + 1, placeAt).filter((text) => !text.startsWith('[Method: '));
  const message = [first.replace(/^(?:\w+\\)+(?=\w+: )/, ''), ...rest].join(' ');
  return {
    next,
    error: serverError(message, phpFrames(lines.slice(placeAt + 1, next), { location: file, line: Number(line) })),
  };
};

export const codeigniterErrors: ErrorFacts = {
  logFormats: [entry],
  entryPoints: /(?:^|[\\/])(?:public[\\/]index\.php|spark)$/,
  inSource: (frame) => ({
    ...frame,
    location: frame.location.replace(/^([A-Z]+PATH)[\\/]/, (whole, folder: string) => FOLDERS[folder] ?? whole),
  }),
};
