import type { Place } from '../../core/diagnostic.ts';
import { bladePlace } from './blade-lines.ts';
import { livewirePlace } from './livewire-lines.ts';

const CODEIGNITER_FOLDERS: Record<string, string> = {
  APPPATH: 'app/',
  ROOTPATH: '',
  FCPATH: 'public/',
  VENDORPATH: 'vendor/',
  SYSTEMPATH: 'vendor/codeigniter4/framework/system/',
};
/** What follows is the call's arguments. */
const LONGEST_FRAME = 2000;
/** PHP's `#0 file(1): call()` and CodeIgniter's ` 1 file(1): call()`. */
const NUMBERED = /^(?:#\d+| *\d+) (?:(\S.*?)\((\d+)\)|\[internal function\]): (.*)$/;
/** PHPUnit's `file:1` and Pest's `at file:1`. */
const BARE = /^(?:at )?((?:[A-Z]:)?[^\s:][^:]*\.php):(\d+)$/;
/** Every trace ends in one of these, which tells nothing. */
const ENTRY_POINT = /(?:^|[\\/])(?:(?:public|FCPATH)[\\/]index\.php|server\.php|artisan|spark|bin[\\/]console)$/;

/** A place as PHP reports it, in the terms of the project's source: a Blade file stands for its compiled copy. */
function sourcePlace(reported: string, line: number): Place {
  const file = reported.replace(/^([A-Z]+PATH)[\\/]/, (whole, name: string) => CODEIGNITER_FOLDERS[name] ?? whole);
  const place = bladePlace(file, line) ?? { file, line };
  return livewirePlace(place.file, place.line ?? 1) ?? place;
}

function functionName(call: string | undefined): string | undefined {
  const name = call?.replace(/\(.*/, '');
  if (!name || name.includes('{closure') || /^(?:require|include)(?:_once)?$|^eval$/.test(name)) return undefined;
  return name.replace(/^.*\\/, '');
}

/** The frames of a stack trace, nearest first, after the place where it was thrown if that is known. */
export function phpFrames(trace: readonly string[], thrownAt?: { file: string; line: number }): Place[] {
  const entries = trace.flatMap((text) => {
    const start = text.slice(0, LONGEST_FRAME);
    const match = NUMBERED.exec(start) ?? BARE.exec(start);
    return match ? [{ file: match[1], line: Number(match[2]), call: match[3] }] : [];
  });
  // A warning's trace begins in the error handler, and comes to the line that is to blame by itself.
  const isInTrace = entries.slice(0, 2).some(({ file, line }) => file === thrownAt?.file && line === thrownAt?.line);
  const all = thrownAt && !isInTrace ? [{ ...thrownAt, call: undefined }, ...entries] : entries;
  return all.flatMap(({ file, line }, index) => {
    if (!file || (index > 0 && ENTRY_POINT.test(file))) return [];
    // An entry names the function that it calls, so the one it stands in is named by the next.
    return [{ ...sourcePlace(file, line), function: functionName(all[index + 1]?.call) }];
  });
}
