import { createHash } from 'node:crypto';
import path from 'node:path';
import { entriesOf, textOf } from '../../core/files.ts';
import { bladeLine } from './blade-lines.ts';

const PART = /^(.*)[\\/]storage[\\/]framework[\\/]views[\\/]livewire[\\/]\w+[\\/]([\da-f]{8})((?:\.blade)?\.php)$/;
const MAX_FOLDERS = 2000;

/** The component, a file or a folder, that Livewire names by this hash of its path in the app. */
function componentNamed(hash: string, app: string): string | undefined {
  const folders = [path.join(app, 'resources/views')];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const found = path.join(folder, entry.name);
      const inApp = `${path.sep}${path.relative(app, found)}`;
      if (createHash('md5').update(inApp).digest('hex').startsWith(hash)) return found;
      if (entry.isDirectory() && folders.length < MAX_FOLDERS) folders.push(found);
    }
  }
  return undefined;
}

/** Livewire 4 runs a component from copies of its class and its view. For a place in one, the place in the component. */
export function livewirePlace(file: string, line: number): { file: string; line?: number } | undefined {
  const [, app, hash = '', extension] = PART.exec(file) ?? [];
  const component = app && componentNamed(hash, app);
  if (!component) return undefined;
  const name = path.basename(component).replace(/^⚡\uFE0F?/, '');
  const source = component.endsWith('.php') ? component : path.join(component, name + extension);
  const [original, copy] = [textOf(source), textOf(file)];
  return original && copy ? { file: source, line: bladeLine(original, copy, line) } : undefined;
}
