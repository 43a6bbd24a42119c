import { counted, listed } from '../../../core/text.ts';
import type { Finding, Findings } from '../../../project/abilities/checker.ts';

/** A linter that fails with nothing but warnings was told to deny them, so they are what must be fixed. */
export function lintFindings(findings: Finding[], ok: boolean): Findings {
  const deniesWarnings = !ok && findings.every(({ severity }) => severity === 'warning');
  return { findings: deniesWarnings ? findings.map((finding) => ({ ...finding, severity: 'error' })) : findings };
}

export const NOT_FORMATTED = 'is not formatted';

/** The files that a formatter would change, or with `fix` has changed. */
export function formatFindings(files: string[], fix = false): Findings {
  if (!fix) return { findings: files.map((file) => ({ file, message: NOT_FORMATTED })) };
  return {
    findings: [],
    notes: files.length > 0 ? [`formatted ${counted(files.length, 'file')}: ${listed(files)}`] : [],
  };
}
