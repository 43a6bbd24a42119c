/** What the page script can tell about, and do to, the document. Everything crosses as JSON. */

export type SnapshotView = 'tree' | 'overview' | 'forms' | 'text' | 'context';

export interface SnapshotRequest {
  view: SnapshotView;
  /** The walk stops once this many characters are written. */
  budget: number;
  /** Searches the whole page, and gives each match with enough around it to act on. */
  query?: string;
  /** Limits the snapshot to this element. */
  selector?: string;
  /** From an earlier snapshot that was cut. */
  cursor?: string;
  /** A script that the driver knows to be on its way. */
  loading?: string;
}

export interface Snapshot {
  /** One node a line, indented by depth: `button "Save" [disabled] e12`. */
  text: string;
  /** Present when the budget ran out: continues where this one stopped. */
  cursor?: string;
  /** For a query: how many places match in the whole page. */
  matches?: number;
  /** Refs of the printed iframes whose documents the script cannot enter. */
  closedFrames: string[];
}

/** One element, named so that it can be found again. */
export interface Target {
  ref: string;
  /** As the snapshot prints it, without the ref: `button "Save"`. */
  label: string;
}

export interface Point {
  x: number;
  y: number;
}

/** An element that is ready for the mouse, with a point on it in the viewport of the script's own window. */
export type PointerTarget = Target & Point;

export interface Filled extends Target {
  /** Read back from the control once the app has handled the input. Left out for a password. */
  value?: string;
  /** False when the control ended up holding something other than what was asked. */
  accepted: boolean;
  names: FieldNames;
}

/** A field's label, `name` and `id`, which may say that it takes a key. */
export type FieldNames = string[];

export interface Field extends Target {
  isPassword: boolean;
  names: FieldNames;
}

/** Follows the value of a combobox that took free text. */
export const NO_OPTION_OFFERED = '(typed; no option was offered)';

export type FieldKind = 'text' | 'editor' | 'select' | 'radios' | 'toggle' | 'listbox' | 'combobox' | 'slider';

/** What a fill comes down to, in terms that another tool can repeat. */
export interface FillPlan {
  method: 'fill' | 'select' | 'check' | 'uncheck' | 'click' | 'search' | 'pick' | 'slide';
  /** The elements to do it to. None if the field is as wanted already. */
  refs: string[];
  /** For `select`: the labels of the options. */
  options?: string[];
}

export interface UploadedFile {
  name: string;
  type: string;
  base64: string;
}

/** An element, a text, or a text in an element. */
export interface Sought {
  selector?: string;
  text?: string;
}

export interface Wait extends Sought {
  gone?: boolean;
  timeoutMs: number;
}

export interface DomCommands {
  snapshot(request: SnapshotRequest): Snapshot;
  /** The one element a selector names. None or several is an error that lists the candidates. */
  locate(selector: string): Target;
  /** Scrolls the element into view. Hidden, disabled or covered is an error that says why and names the cover. */
  aim(selector: string, options?: { allowDisabled?: boolean }): Promise<PointerTarget>;
  /** Takes a point in the frame that `ref` names, which the script cannot enter, to its own viewport. */
  aimThrough(ref: string, inner: Point): Point;
  /** Where to drop on an element, whatever the drag has put over it. */
  aimDrop(ref: string): Point;
  focus(selector: string): Target;
  fill(selector: string, value: string): Promise<Filled>;
  /** Changes nothing. */
  planFill(selector: string, value: string): FillPlan;
  /** The field, or without a selector the focused one. */
  describeField(selector: string | undefined): Field | undefined;
  /** Makes the field show dots, as a password's does. Its value stays. */
  concealField(selector: string): void;
  /** Submits the form around the element as Enter would, validation included. Gives what validation objected to. */
  submit(selector: string): { invalid: string[] };
  /** Scrolls an element into view, or scrolls it (else the page) by what `parseScroll` takes. */
  scroll(selector: string | undefined, amount: string | undefined): string;
  shows(sought: Sought): boolean;
  /** Resolves once the element is visible and the text shows (in it, if both are given); with `gone`, the opposite. */
  waitFor(wanted: Wait): Promise<void>;
  /** Ends the waits under way, whose results nobody reads. */
  stopWaiting(): void;
  /** Starts noting what changes in the document. */
  watchChanges(): void;
  /** What changed since `watchChanges`, a line each, within the budget: `status now "Saved"`. Stops noting. */
  takeChanges(budget: number): string[];
}

/** Begins the line that tells of a submit which the browser's validation blocked. */
export const NOT_SUBMITTED = 'not submitted, the form is invalid';
/** Begins the snapshot of an app that is still starting. */
export const NOT_YET = 'nothing is shown yet';
