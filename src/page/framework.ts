// What a framework's `page/` folder may hold. The build gathers these from the frameworks in the list.
import type { ComponentNode, Provenance } from '../protocol/inspection.ts';
import type { RenderTally } from './inspect/render-tally.ts';
import type { TreeBuilder } from './inspect/tree-builder.ts';

/** The default export of `page/hooks.ts`. It is part of the script that every page gets, so it stays small. */
export interface Hooks {
  /** Runs before the app's scripts. */
  install?(): void;
  /** The components being rendered now, as a stack's sequel. `logged` are the arguments of a console call. */
  owners?(logged: unknown[]): string | undefined;
  /** Whether the element's `onclick` is the framework's own, and no sign that it can be clicked. */
  ownsOnclick?(element: Element): boolean;
  /** The errors that a form library holds for a form that has been submitted, nested as its values are. */
  formErrors?(form: Element): unknown;
}

/** What a library for fetching data holds under one key, as it is in the page. */
export interface Query {
  /** `cached`: the value is the whole cache, so the query need not be the component's. */
  kind: 'query' | 'mutation' | 'cached';
  key: unknown;
  status: string;
  data?: unknown;
  error?: unknown;
}

/** The default export of `page/inspector.ts`, which a page gets when it is first inspected. */
export interface Inspector {
  name: string;
  /** Where `element` is written, by what the framework left on `holder`: that element itself, or one around it. */
  trace(element: Element, holder: Element): Pick<Provenance, 'steps' | 'borrowed'> | undefined;
  components?: {
    /** As a message names the framework. */
    title: string;
    /** Every tree of the page, or that of the component which renders the element. */
    tree(element: Element | undefined, builder: TreeBuilder): ComponentNode[] | undefined;
  };
  /** Undefined for an element that is not the framework's. */
  handlesClicks?(element: Element): boolean | undefined;
  /** The event that the element's click handler sends to its component's user, if that does not listen for it. */
  unheardEvent?(element: Element): string | undefined;
  /** For a framework that listens in one place for all of its elements. */
  delegation?: {
    /** Whether this listener only passes events on to the handlers that `eventsAt` knows. */
    isRelay(listener: { name: string }, target: EventTarget): boolean;
    /** The events, in lower case, that it handles for this element. Through a portal, those of other ancestors too. */
    eventsAt(element: Element): string[];
  };
  /** Counts renders until the function that it gives is called, which says whether it was able to see any. */
  recordRenders?(tally: RenderTally): () => boolean;
}
