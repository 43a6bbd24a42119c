import type { ModuleCall } from '../protocol/commands.ts';
import { PageError } from './dom/page-error.ts';
import { evaluate } from './evaluate.ts';
import { callWith } from './reply.ts';

/** Code that few pages ever need, and so is sent on demand rather than with this script. */
export const modules = new Map<string, object>();

/** Undoes what modules do to the page, when the agent that asked for it lets the tab go. */
export function resetModules(): void {
  // The runtime's map: a tab may hold two copies of this script, and only the first is installed.
  for (const module of window.__webdev?.modules.values() ?? []) (module as { reset?(): void }).reset?.();
}

export async function callModule(
  _ref: string | undefined,
  { module, method, args, code }: ModuleCall,
): Promise<{ value: unknown } | undefined> {
  if (code !== undefined && !modules.has(module)) {
    const { text, thrown } = await evaluate(code, 300);
    if (thrown) throw new PageError(`The page would not load the ${module} code: ${text}`);
  }
  const loaded = modules.get(module);
  if (!loaded) return undefined;
  try {
    return { value: await callWith(Reflect.get(loaded, method), args) };
  } catch (error) {
    // A module has its own copy of the class.
    throw error instanceof Error && error.name === 'PageError' ? new PageError(error.message) : error;
  }
}
