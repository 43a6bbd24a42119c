import { z } from 'zod';
import type { Verdict } from '../../browser/recording/conditions.ts';
import { Recordings } from '../../browser/recording/recordings.ts';
import type { Looked } from '../../browser/tab.ts';
import { lines } from '../../core/text.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { lateText } from '../browser/effects-text.ts';
import { sessionId } from './session.ts';

const WAIT_MS = 5000;
const LONGEST_WAIT_MS = 5 * 60_000;

const condition = z.string().trim().min(1).max(10_000).describe('A JavaScript expression, run in the page');
const description = z.string().max(300).optional().describe('For the report: "the order is confirmed"');
const isBroken = ({ broken }: Verdict): boolean => broken === true;

function verdictText(verdict: Looked<Verdict>): string {
  return lines(verdict.holds ? 'PASS' : `FAIL, ${verdict.reason}. The run has failed.`, lateText(verdict));
}

function checkText(verdict: Looked<Verdict>): string {
  if (verdict.broken) return verdictText(verdict);
  return lines(verdict.holds ? 'true' : `false: ${verdict.reason}. Recorded; the run goes on.`, lateText(verdict));
}

export const uiAssert = defineTool({
  name: 'ui_assert',
  effect: 'execute',
  description: 'In a recorded UI test, assert a condition. False fails the run.',
  keywords: 'expect verify',
  input: { condition, description, sessionId },
  run: ({ sessionId: id, ...wanted }, app, call) =>
    app.use(Recordings).get(id, call.caller).test('assert', wanted, call),
  text: verdictText,
  failed: isBroken,
});

export const uiCheck = defineTool({
  name: 'ui_check',
  effect: 'execute',
  description:
    'In a recorded UI test, note whether a condition holds. False does not fail the run; one that cannot run does.',
  keywords: 'soft assert',
  input: { condition, description, sessionId },
  run: ({ sessionId: id, ...wanted }, app, call) =>
    app.use(Recordings).get(id, call.caller).test('check', wanted, call),
  text: checkText,
  failed: isBroken,
});

export const uiWaitFor = defineTool({
  name: 'ui_wait_for',
  effect: 'execute',
  description: 'In a recorded UI test, wait until a condition holds. A time-out fails the run.',
  input: {
    condition,
    description,
    timeoutMs: z.int().min(1).max(LONGEST_WAIT_MS).default(WAIT_MS).describe(`Default ${WAIT_MS}`),
    sessionId,
  },
  run: ({ sessionId: id, ...wanted }, app, call) => app.use(Recordings).get(id, call.caller).test('wait', wanted, call),
  text: verdictText,
  failed: ({ holds }) => !holds,
});
