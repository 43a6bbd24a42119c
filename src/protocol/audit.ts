/** What the `audit` module of the page finds out. */
import type { Fault, Sheet, SheetMethods, Subject } from './inspection.ts';

export interface AuditFault extends Fault {
  /** Other elements with the same fault, beyond those that have a finding of their own. */
  more?: number;
  /** For a slow script: where it was entered. */
  script?: { url: string; offset: number };
}

export interface Audited {
  faults: AuditFault[];
  sheets: Sheet[];
  /** What was not checked, or could not be judged. */
  notes: string[];
}

/** In milliseconds, but for the layout shift. Absent where the browser has not measured it. */
export interface Vitals {
  ttfb?: number;
  fcp?: number;
  lcp?: number;
  cls?: number;
  inp?: number;
  requests: number;
  kilobytes: number;
}

export interface AuditMethods extends SheetMethods {
  /** `screen` is the width that a driver emulates, which a phone's layout need not have. */
  widths(): { screen: number; layout: number };
  layout(): Promise<Audited>;
  accessibility(): Promise<Audited & { tabOrder: string[]; tabStops: number }>;
  performance(): Promise<Audited & { vitals: Vitals; largest?: Subject }>;
}

/** The `axe` module: axe-core, with nothing to call but this. */
export interface AxeMethods {
  getRules(tags: string[]): unknown;
}
