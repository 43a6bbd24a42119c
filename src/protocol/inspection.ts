/** What the `inspect` module of the page finds out. Places are raw: the server traces them to the source. */
import type { Box } from './commands.ts';
import type { Target } from './dom.ts';

/** What an element can be recognised by in a template. */
export interface Markup {
  tag: string;
  attributes: Record<string, string>;
  /** Its first words. */
  text: string;
  /** It is the `index`th of `count` elements with this tag in its document. */
  index: number;
  count: number;
}

/** Where one tag is written: that of the element itself, or that of a component around it. */
export interface RenderStep {
  tag: string;
  /** Of the call that made it. */
  stack?: string;
  /** Without a line, the tag is looked for in the file's markup. */
  file?: string;
  line?: number;
  column?: number;
  /** Why the framework no longer knows where. */
  lost?: string;
  /** The tag is that of a server component. */
  server?: boolean;
}

export interface PageAddress {
  url: string;
  /** The scripts that connect it to a dev server. */
  devClients: string[];
}

export interface Provenance {
  framework?: string;
  /** The element's own step, then its owner's, that one's owner's, and so on. */
  steps: RenderStep[];
  /** Says that the steps are those of an ancestor, for HTML that was put inside a framework's element. */
  borrowed?: string;
  markup: Markup;
  page: PageAddress;
}

export interface Sheet {
  href?: string;
  /** The file that the dev server says a style tag comes from. */
  file?: string;
  /** The text of a style tag that has a source map. */
  text?: string;
  documentUrl: string;
}

export interface Declaration {
  property: string;
  value: string;
  /** Stronger rules set all that it sets. */
  overridden?: boolean;
}

export interface MatchedRule {
  /** The one of its selectors that matches, with nesting resolved. Empty for the `style` attribute. */
  selector: string;
  /** The at-rules around it, outermost first: `@media (width < 600px)`. */
  conditions: string[];
  declarations: Declaration[];
  /** All that it sets, listed above or not. */
  properties: string[];
  /** An index into the reply's `sheets`. */
  sheet?: number;
  /** How many earlier rules of its sheet have the same selector and conditions. */
  twins: number;
  /** The ancestor that it is inherited from. */
  inheritedFrom?: string;
}

export interface StyleValue {
  property: string;
  value: string;
  /** The rules that set it, the winner first. Only for a property that was asked for. */
  rules?: MatchedRule[];
}

export interface Inspected extends Target {
  html: string;
  text: string;
  box: Box;
  /** Why it cannot be seen or clicked, and the element at fault. */
  obstacle?: Fault;
  provenance: Provenance;
  styles: StyleValue[];
  /** Strongest first. */
  rules: MatchedRule[];
  sheets: Sheet[];
}

export interface Subject extends Target {
  provenance: Provenance;
}

export interface Fault {
  /** Names the kind of fault: `overflow`, or an axe-core rule. */
  code: string;
  message: string;
  element?: Subject;
  /** The rules at fault, each with only the declarations at fault. */
  rules?: MatchedRule[];
  advice?: string;
}

/** What a library for fetching data holds under one key. */
export interface QueryState {
  kind: 'query' | 'mutation';
  /** A mutation need not have one. */
  key?: string;
  status: string;
  data?: string;
  error?: string;
}

/** The renders of all instances of one component. */
export interface Rendered extends Pick<ComponentNode, 'step' | 'writes'> {
  count: number;
  /** By the clock, without its children's. */
  ms: number;
  /** How many renders each cause had a part in: `prop items`. */
  causes: Record<string, number>;
}

export interface ComponentNode {
  step: RenderStep;
  /** A tag that the component itself writes, which tells whose code it is. */
  writes?: RenderStep;
  key?: string;
  props?: string;
  state?: string;
  queries?: QueryState[];
  /** Of its first element. */
  ref?: string;
  children: ComponentNode[];
  /** How many more of the same component follow it, unlisted. */
  repeats?: number;
}

export interface ComponentTree {
  framework: string;
  roots: ComponentNode[];
  /** The app's whole cache, where that can be reached. */
  queries: QueryState[];
  /** The walk stopped at its limit. */
  cut: boolean;
  page: PageAddress;
}

export interface SheetMethods {
  /** The addresses of stylesheets that the page may not read, being from another origin. Each is named once. */
  unreadSheets(): string[];
  /** Supplies their text, and gives the addresses of all that stay unread. */
  supplySheets(texts: Record<string, string | undefined>): string[];
}

export interface InspectMethods extends SheetMethods {
  inspect(ref: string, styles: string[] | undefined): Inspected;
  provenance(ref: string): Provenance;
  components(ref: string | undefined): ComponentTree;
  /** `listenersOf` is the console's `getEventListeners`. Without it, little is certain. */
  reasonForNoChange(ref: string, listenersOf?: unknown): string | undefined;
  startRenders(): void;
  /** Undefined if no framework of this document lets its renders be seen. */
  takeRenders(): { components: Rendered[]; page: PageAddress } | undefined;
}
