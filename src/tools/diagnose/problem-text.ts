import { diagnosticText, excerptText, placeText, type Diagnostic } from '../../core/diagnostic.ts';
import { indent, lines, times } from '../../core/text.ts';

export interface ShownProblem extends Diagnostic {
  service?: string;
  count?: number;
}

/** `src/App.tsx:11:13 Expected ">"`, and the line of code. */
export function buildErrorText(error: Diagnostic): string {
  return lines([placeText(error), error.message].filter(Boolean).join(' '), indent(lines(excerptText(error))));
}

/** An error with the service that logged it, how often it was seen, and where it happened. */
export function problemText(problem: ShownProblem): string {
  const { service, count = 1, message, source } = problem;
  if (source === 'build') return buildErrorText(problem);
  const label = service ? `[${service}] ` : '';
  return diagnosticText({ ...problem, message: `${label}${message}${times(count)}` });
}
