import { ToolError } from '../../core/errors.ts';
import type { ComponentRequest, PlannedComponent } from '../../project/abilities/generators.ts';
import { className } from '../../workflows/generate/casing.ts';
import type { Draft } from '../../workflows/generate/code/draft.ts';
import { drafted } from '../../workflows/generate/code/drafted.ts';
import { paragraphs } from '../../workflows/generate/code/style.ts';
import {
  exportedFunction,
  fileStem,
  habitsAt,
  HOOK_NAME,
  isDefaultExport,
} from '../../workflows/generate/components/conventions.ts';
import { addToBarrels, assertNoNamesake, folderFor } from '../../workflows/generate/components/placement.ts';
import { addHookTest, hasCompanions } from './companions.ts';

const BODY = `const [value, setValue] = useState(initialValue);
const reset = useCallback(() => setValue(initialValue), [initialValue]);

return { value, setValue, reset };`;

/** `cart`, `use-cart` and `useCart` all give `useCart`. */
function hookName(given: string): string {
  const name = `use${className(given).replace(/^Use(?=[A-Z\d]|$)/, '')}`;
  if (!['use', 'useState', 'useCallback'].includes(name)) return name;
  throw new ToolError(`${name} is React's own. Choose another name, such as useCart.`);
}

function planReactHook(draft: Draft, request: Pick<ComponentRequest, 'name' | 'directory' | 'test'>): PlannedComponent {
  const name = hookName(request.name);
  const folder = folderFor(draft, ['hooks', 'Hooks'], request.directory);
  const habits = habitsAt(draft, folder, HOOK_NAME);
  const isTyped = draft.isTyped(folder);
  const file = `${fileStem(folder, name, habits)}.${isTyped ? 'ts' : 'js'}`;
  assertNoNamesake(draft, file, name);

  const signature = isTyped ? '<T>(initialValue: T)' : '(initialValue)';
  const hook = exportedFunction({ name, signature, body: BODY }, habits);
  draft.add(file, paragraphs("import { useCallback, useState } from 'react';", hook));
  addToBarrels(draft, file, name, habits);
  const planned = { name, file, isDefault: isDefaultExport(habits) };
  if (request.test ?? hasCompanions(draft, folder, 'test')) addHookTest(draft, planned);
  return planned;
}

export default drafted(planReactHook);
