import type { Template } from '../../project/abilities/template.ts';
import { npx, installNodePackages } from '../../workflows/generate/scaffold/node-packages.ts';

export const nextTemplate: Template = {
  origin: 'create-next-app (App Router, TypeScript, Tailwind, ESLint)',
  async build(site) {
    // The full starter loads its fonts from Google, and so does not build offline.
    const choices = '--ts --app --tailwind --eslint --empty --no-src-dir --use-npm --disable-git --skip-install --yes';
    await site.generate(npx('create-next-app@16', [site.name, ...choices.split(' ')]), 'package.json');
    await installNodePackages(site, 'next');
    // The layout uses types that Next generates.
    const program = site.work.install && site.work.app.runner.which('next', site.dir);
    if (program) await site.run({ program, args: ['typegen'] });
  },
};
