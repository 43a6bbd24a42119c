import type { CheckDiagnostic } from '../check-run.ts';

const CALL = /\b(?:get|find|query)(?:All)?By[A-Z]\w+(?:\((?:[^()]|\([^()]*\))*\))?/;
const FAILED_QUERY = /Unable to find|Found multiple elements|Found a label/;
const QUERIES: [phrase: RegExp, query: string][] = [
  [/role[ =]/, 'ByRole'],
  [/label/, 'ByLabelText'],
  [/placeholder/, 'ByPlaceholderText'],
  [/alt text/, 'ByAltText'],
  [/display value/, 'ByDisplayValue'],
  [/data-testid/, 'ByTestId'],
  [/title/, 'ByTitle'],
  [/text/, 'ByText'],
];

/** The Testing Library query behind a failure: as the test wrote it, else its kind as the message tells. */
export function failedQuery({ message, excerpt = '' }: CheckDiagnostic): string | undefined {
  if (!FAILED_QUERY.test(message)) return undefined;
  const [wording = ''] = message.replace(/^\w+Error: /, '').split(/: |"(?=\w)/);
  return CALL.exec(excerpt)?.[0] ?? QUERIES.find(([phrase]) => phrase.test(wording))?.[1];
}
