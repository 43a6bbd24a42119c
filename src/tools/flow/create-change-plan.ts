import { excerptText, placeText } from '../../core/diagnostic.ts';
import { roleOf } from '../../core/file-roles.ts';
import { indent, lines, listed } from '../../core/text.ts';
import { packageName } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { planChange, type ChangePlan, type PlannedFile } from '../../workflows/fix-loop/change-plan.ts';
import { taskDescription } from './read-relevant-files.ts';
import { noMatchText, unreadText } from './relevant-text.ts';

function fileText({ path, line, excerpt, reasons, dependants, tests }: PlannedFile): string {
  const facts = lines(
    excerptText({ line, excerpt }),
    dependants.length > 0 && `used by ${listed(dependants, 3)}`,
    tests.length > 0 ? `tests: ${listed(tests, 3)}` : roleOf(path) === 'code' && 'no test imports it or has its name',
  );
  return lines(`${placeText({ file: path, line })} (${reasons.join('; ')})`, indent(facts));
}

function planText({ files, steps, risks, searched, unread }: ChangePlan): string {
  return lines(
    files.length > 0 ? 'Likely files, best first:' : noMatchText(searched),
    files.map(fileText),
    steps.length > 0 && 'Steps:',
    steps.map((step, index) => `${index + 1}. ${step}`),
    risks.length > 0 && 'Risks:',
    risks.map((risk) => `- ${risk}`),
    unreadText(unread),
  );
}

export const createChangePlan = defineTool({
  name: 'create_change_plan',
  effect: 'read',
  description: 'For a task: the likely files, what uses and tests them, steps, risks and the checks to run.',
  keywords: 'plan feature refactor impact dependants approach',
  input: { taskDescription, package: packageName },
  shows: 'source',
  run: (args, app, call) => planChange(app, args.taskDescription, args.package, call),
  text: planText,
});
