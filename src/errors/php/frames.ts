import type { Frame } from '../../core/frame.ts';
import { bladePlace } from '../../frameworks/laravel/blade-lines.ts';
import { livewirePlace } from '../../frameworks/laravel/livewire-lines.ts';
import { phpFrames } from '../frames/php.ts';

const CODEIGNITER_FOLDERS: Record<string, string> = {
  APPPATH: 'app/',
  ROOTPATH: '',
  FCPATH: 'public/',
  VENDORPATH: 'vendor/',
  SYSTEMPATH: 'vendor/codeigniter4/framework/system/',
};
/** Every trace ends in one of these, which tells nothing. */
const ENTRY_POINT = /(?:^|[\\/])(?:(?:public|FCPATH)[\\/]index\.php|server\.php|artisan|spark|bin[\\/]console)$/;

/** A frame in the terms of the project's source: a Blade file stands for its compiled copy. */
function inSource({ location, line = 1, function: name }: Frame): Frame {
  const file = location.replace(/^([A-Z]+PATH)[\\/]/, (whole, folder: string) => CODEIGNITER_FOLDERS[folder] ?? whole);
  const view = bladePlace(file, line) ?? { file, line };
  const place = livewirePlace(view.file, view.line ?? 1) ?? view;
  return { location: place.file, line: place.line, function: name };
}

/** The frames of a PHP app's stack trace, nearest first, without those that tell nothing. */
export function appFrames(trace: readonly string[], thrownAt?: Frame): Frame[] {
  return phpFrames(trace, thrownAt)
    .filter(({ location }, index) => index === 0 || !ENTRY_POINT.test(location))
    .map(inSource);
}
