import { monologError, monologRecord, type Thrown } from '../../errors/logs/monolog.ts';
import type { ErrorFacts } from '../../project/abilities/errors.ts';
import type { LogFormat } from '../../project/abilities/log-format.ts';
import { bladePlace } from './blade-lines.ts';
import { livewirePlace } from './livewire-lines.ts';

const isWrapper = ({ className }: Thrown): boolean => className.endsWith('\\ViewException');

/** Each view that an exception passes through wraps it once more. */
const exceptionInView: LogFormat = (lines, index) => {
  const { chain = [], next = 0 } = monologRecord(lines, index) ?? {};
  const cause = chain.find((thrown) => !isWrapper(thrown)) ?? chain.at(-1);
  return cause && chain.some(isWrapper) ? { next, error: monologError(cause, chain) } : undefined;
};

export const laravelErrors: ErrorFacts = {
  logFormats: [exceptionInView],
  entryPoints: /(?:^|[\\/])(?:public[\\/]index\.php|server\.php|artisan)$/,
  inSource(frame) {
    const view = bladePlace(frame.location, frame.line ?? 1);
    const place = livewirePlace(view?.file ?? frame.location, (view ?? frame).line ?? 1) ?? view;
    return place ? { location: place.file, line: place.line, function: frame.function } : frame;
  },
};
