import { lines } from '../../core/text.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { failedQuery } from '../../workflows/checks/analysis/testing-library.ts';
import { Checks } from '../../workflows/checks/checks.ts';
import { runText } from './run-text.ts';
import { testInput } from './run.ts';

export const runReactTests = defineTool({
  name: 'run_react_tests',
  effect: 'execute',
  description: 'Run component tests with Vitest or Jest. Names the Testing Library query that failed.',
  keywords: 'rtl getByRole getByText render frontend',
  input: testInput,
  async run(request, app, call) {
    const run = await app.use(Checks).run({ ...request, kinds: ['test'], checkers: ['vitest', 'jest'] }, call);
    const diagnostics = run.diagnostics.map((diagnostic) => {
      const query = failedQuery(diagnostic);
      return query ? { ...diagnostic, query, detail: lines(`failed query: ${query}`, diagnostic.detail) } : diagnostic;
    });
    return { ...run, diagnostics };
  },
  text: runText,
});
