import { fiberOf, hooksOf } from './fiber.ts';

const FIBERS_SEARCHED = 60;

interface FormState {
  submitCount?: unknown;
  errors?: unknown;
}

/** React Hook Form and Formik both keep their state in a ref of the component that has made the form. */
export function formErrors(form: Element): unknown {
  let fiber = fiberOf(form)?.return;
  for (let searched = 0; fiber && searched < FIBERS_SEARCHED; fiber = fiber.return, searched++)
    for (const { memoizedState } of hooksOf(fiber)) {
      const held = (memoizedState as { current?: FormState & { control?: { _formState?: FormState } } } | null)
        ?.current;
      const state = held?.control?._formState ?? held;
      if (typeof state?.submitCount === 'number') return state.submitCount > 0 ? state.errors : undefined;
    }
  return undefined;
}
