import { excerptText, placeText, type Diagnostic } from '../../core/diagnostic.ts';
import { counted, indent, lines } from '../../core/text.ts';
import { workspacePath } from '../../toolkit/arguments.ts';
import { defineTool, type Tool } from '../../toolkit/tool.ts';

const MOST_SHOWN = 40;
const MOST_WITH_CODE = 10;

function findingText(diagnostic: Diagnostic, showsCode: boolean): string {
  const { severity, code, message } = diagnostic;
  return lines(
    `${placeText(diagnostic)} ${severity} ${code}: ${message}`,
    showsCode && indent(excerptText(diagnostic) ?? ''),
  );
}

const analyzeReactComponent = defineTool({
  name: 'analyze_react_component',
  effect: 'read',
  description:
    'Finds missing keys, broken hook rules, unused props, and server or client component mistakes in a React file or folder.',
  keywords: 'lint review check jsx conditional hooks use client rsc',
  input: { path: workspacePath },
  shows: 'source',
  async run({ path }, app, call) {
    const { analyzeReact } = await import('../../frameworks/react/analysis/analyze.ts');
    return analyzeReact(app, path, call);
  },
  text({ diagnostics, files, checkedSides }) {
    const rules = `keys, hook rules, unused props${checkedSides ? ', server and client rules' : ''}`;
    if (diagnostics.length === 0) return `No problems in ${counted(files, 'file')} (checked ${rules})`;
    const errorsFirst = diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity));
    const rest = diagnostics.length - MOST_SHOWN;
    return lines(
      `FAIL, ${counted(diagnostics.length, 'problem')}${files > 1 ? ` (${counted(files, 'file')} checked)` : ''}`,
      errorsFirst
        .slice(0, MOST_SHOWN)
        .map((diagnostic) => findingText(diagnostic, diagnostics.length <= MOST_WITH_CODE)),
      rest > 0 && `and ${rest} more: give a smaller folder or one file`,
    );
  },
});

export const analysisTools: Tool[] = [analyzeReactComponent];
