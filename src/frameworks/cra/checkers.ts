import type { Checker } from '../../project/abilities/checker.ts';
import { jest, planJest } from '../../workflows/checks/checkers/javascript/jest.ts';

/** Create React App's wrapper around Jest. */
const reactScriptsTest: Checker = {
  ...jest,
  invokedBy: /^react-scripts test(?: |$)/,
  applies: (pkg) => pkg.uses('cra'),
  replaces: [jest],
  plan: (context) => planJest(context, 'react-scripts', ['test']),
};

export default [reactScriptsTest];
