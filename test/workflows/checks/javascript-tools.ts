import { prepared } from '../../support/real-apps.ts';

const PACKAGES = [
  'vitest@4 vite@8 jest@30 @playwright/test@1 eslint@9 oxlint@1 @biomejs/biome@2 prettier@3 typescript@5 vue@3 vue-tsc@3',
  'pnpm@10 react@19 react-dom@19 @testing-library/react@16 @testing-library/dom@10 happy-dom@20',
];

/** Every JavaScript tool that the checks run, installed once. */
export function javascriptTools() {
  return prepared('check-tools', [
    { 'package.json': { private: true } },
    ['npm', 'install', '--no-audit', ...PACKAGES.flatMap((line) => line.split(' '))],
  ]);
}
