import type { Checker } from '../../project/abilities/checker.ts';
import { tsc, planTsc } from '../../workflows/checks/checkers/javascript/typescript.ts';

const vueTsc: Checker = {
  name: 'vue-tsc',
  kind: 'typecheck',
  ecosystem: 'npm',
  extensions: /\.(?:[cm]?[jt]sx?|json|vue)$/,
  invokedBy: /^vue-tsc(?: |$)/,
  applies: (pkg) => pkg.has('tsconfig.json') && pkg.npmDependency('vue-tsc') !== undefined,
  replaces: [tsc],
  plan: async (context) => ({ ...(await planTsc('vue-tsc', context)), components: '.vue' }),
};

export default [vueTsc];
