/** What a proxied page and its proxy say to each other, whether or not an agent has claimed the tab. */
import type { CommandReply, CommandRequest } from './runtime.ts';

/** Paths under this are ours, on the proxy and on the broker. */
export const RESERVED_PREFIX = '/__webdev/';
export const SCRIPT_PATH = `${RESERVED_PREFIX}tab.js`;
export const REPORTS_PATH = `${RESERVED_PREFIX}reports`;

interface ErrorReport {
  type: 'error';
  time: number;
  url: string;
  kind: 'error' | 'rejection' | 'console';
  message: string;
  stack?: string;
  count: number;
  /** A driver has the page, and puts this error on the timeline itself. */
  driven: boolean;
}

export interface Timings {
  ttfbMs?: number;
  domContentLoadedMs?: number;
  loadMs?: number;
  firstContentfulPaintMs?: number;
  largestContentfulPaintMs?: number;
}

/** Sent after the load; a later one replaces an earlier one. */
interface TimingReport extends Timings {
  type: 'timing';
  time: number;
  url: string;
  title: string;
}

export type PageReport = ErrorReport | TimingReport;

export type PageToProxy =
  | PageReport
  /** On connecting, and whenever the person turns to the page. */
  | { type: 'here'; pageId: string; url: string }
  | { type: 'reply'; id: number; reply: CommandReply };

export interface ProxyToPage {
  id: number;
  request: CommandRequest;
  /** A page that another agent holds refuses. */
  agentId?: string;
}
