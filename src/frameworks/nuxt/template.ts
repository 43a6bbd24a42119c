import type { Template } from '../../project/abilities/template.ts';
import type { Files, Site } from '../../project/site.ts';
import { installNodePackages, npx } from '../../workflows/generate/scaffold/node-packages.ts';

const NUXT_DOWNLOAD_MS = 120_000;
/** The newest Nuxt, which the official starter asks for, runs on no older Node. */
const NODE_FOR_NEWEST_NUXT = 22;

/** For a range, npm takes the newest version that the running Node can run. */
function nuxtStarter(name: string): Files {
  return {
    'package.json': {
      name,
      type: 'module',
      private: true,
      scripts: {
        build: 'nuxt build',
        dev: 'nuxt dev',
        generate: 'nuxt generate',
        preview: 'nuxt preview',
        postinstall: 'nuxt prepare',
      },
      dependencies: { nuxt: '^4.0.0', vue: '^3.5.0' },
    },
    'nuxt.config.ts': `export default defineNuxtConfig({\n  compatibilityDate: '2025-07-15',\n  devtools: { enabled: false },\n})\n`,
    'tsconfig.json': {
      files: [],
      references: ['app', 'server', 'shared', 'node'].map((part) => ({ path: `./.nuxt/tsconfig.${part}.json` })),
    },
    '.gitignore': 'node_modules\n.nuxt\n.output\n.data\n.env\n',
    'app/app.vue': '<template>\n  <NuxtPage />\n</template>\n',
    'app/pages/index.vue': `<template>\n  <h1>${name}</h1>\n</template>\n`,
    'public/robots.txt': 'User-Agent: *\nDisallow:\n',
  };
}

async function createNuxt(site: Site): Promise<boolean> {
  const version = await site.run({ program: 'node', args: ['--version'] }, { unlisted: true });
  const instead = 'A minimal starter was written in place of the official one.';
  if (Number(/\d+/.exec(version)?.[0]) < NODE_FOR_NEWEST_NUXT) {
    site.work.notes.push(`${instead} Cause: that needs Node ${NODE_FOR_NEWEST_NUXT}, and this is ${version}.`);
    return false;
  }
  const choices = '--template=minimal --no-install --gitInit=false --packageManager=npm --modules=';
  const command = npx('create-nuxt@3', [site.name, ...choices.split(' ')]);
  return site.tryGenerator(command, 'package.json', instead, { timeoutMs: NUXT_DOWNLOAD_MS });
}

export const nuxtTemplate: Template = {
  origin: "Nuxt's minimal starter",
  async build(site) {
    if (!(await createNuxt(site))) site.write(nuxtStarter(site.name));
    await installNodePackages(site, 'nuxt');
  },
};
