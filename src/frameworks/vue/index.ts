import { byDependency, type Framework } from '../../project/framework.ts';
import { vueMessages } from './messages.ts';

export const vue: Framework = {
  name: 'vue',
  versions: '>=3 <4',
  target: 'frontend',
  fileKinds: { component: ['.vue'] },
  programs: ['vue-tsc'],
  detect: (pkg) =>
    byDependency('vue')(pkg) ?? (pkg.npmDependency('nuxt') ? { version: pkg.installedVersion('vue') } : undefined),
  errors: { generatedNames: /^_sfc_/ },
  checkers: () => import('./checkers.ts'),
  generators: { component: () => import('./component.ts') },
  messages: vueMessages,
  renderCalls: /^(?:patch|mountComponent|hydrateNode|renderList|_?create\w*(?:VNode\w*|Block))$/,
  inPage: {
    overlays: ['#__vue-devtools-container__'],
    overlayScripts: [/vue-devtools/],
    moduleEndings: ['.vue'],
    scoping: [/\[data-v-\w+\]/g],
  },
};
