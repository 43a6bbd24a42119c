import { node24Environment } from '../../../support/frameworks.ts';
import { viteApp } from '../../../support/real-apps.ts';
import type { ContractApp } from '../contract.ts';
import { angularApp, craApp, rspackApp, webpackApp } from '../installs.ts';
import { REACT_APP, SOUND, SVELTE_HOME, throwing, tsconfig, TYPE_ERROR, VUE_HOME } from './shared.ts';

function bundledBy(name: string, installed: ContractApp['installed'], config: Record<string, string>): ContractApp {
  return {
    frameworks: [name],
    installed,
    env: node24Environment,
    files: {
      ...config,
      'public/index.html':
        '<!doctype html>\n<link rel="icon" href="data:,">\n<h1>Shop</h1>\n<button>Throw</button>\n<script src="/main.js"></script>\n',
      'src/sound.js': SOUND,
      'src/index.js': `import { sound } from './sound.js';

document.querySelector('button').addEventListener('click', () => {
  if (sound) ${throwing('handler')}
});
`,
    },
    routes: {},
    handler: 'src/index.js',
    built: ['src/sound.js'],
    element: 'public/index.html',
  };
}

const webpack = bundledBy('webpack', webpackApp, {
  'webpack.config.js': `module.exports = {
  mode: 'development',
  devtool: 'eval-source-map',
  stats: 'none',
  module: { rules: [{ test: /\\.js$/, type: 'javascript/esm' }] },
};
`,
});

const rspack = bundledBy('rspack', rspackApp, {
  'rspack.config.js': "export default { mode: 'development', devtool: 'eval', entry: './src/index.js' };\n",
});

const component = (name: string, options: string, body = '') =>
  `@Component({\n  ${options}\n})\nexport class ${name} {${body}}\n`;
const CORE = "import { Component } from '@angular/core';\n";

const angular: ContractApp = {
  frameworks: ['angular'],
  installed: angularApp,
  env: node24Environment,
  files: {
    'angular.json': {
      version: 1,
      cli: { analytics: false },
      projects: {
        shop: {
          projectType: 'application',
          root: '',
          sourceRoot: 'src',
          architect: {
            build: {
              builder: '@angular/build:application',
              options: { browser: 'src/main.ts', tsConfig: 'tsconfig.app.json', optimization: false, sourceMap: true },
            },
            serve: { builder: '@angular/build:dev-server', options: { buildTarget: 'shop:build' } },
          },
        },
      },
    },
    'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
    'tsconfig.app.json': {
      ...tsconfig({ experimentalDecorators: true, rootDir: 'src' }, ['src/**/*.ts']),
      angularCompilerOptions: { strictTemplates: true },
    },
    'src/index.html':
      '<!doctype html>\n<base href="/">\n<link rel="icon" href="data:,">\n<body><app-root></app-root></body>\n',
    'src/main.ts': `${CORE}import { bootstrapApplication } from '@angular/platform-browser';
import { provideRouter, RouterOutlet } from '@angular/router';
import { routes } from './routes';

${component('App', "selector: 'app-root', imports: [RouterOutlet], template: '<router-outlet />',")}
bootstrapApplication(App, { providers: [provideRouter(routes)] });
`,
    'src/routes.ts': `import type { Routes } from '@angular/router';
import { Home } from './home';

export const routes: Routes = [
  { path: '', component: Home },
  { path: 'orders', loadChildren: () => import('./orders').then((m) => m.orderRoutes) },
  { path: 'admin', loadChildren: () => import('./admin').then((m) => m.AdminModule) },
  { path: '**', redirectTo: '' },
];
`,
    'src/orders.ts':
      "export const orderRoutes = [{ path: ':id', loadComponent: () => import('./home').then((m) => m.Home) }];\n",
    'src/admin.ts': `import { NgModule } from '@angular/core';
import { RouterModule } from '@angular/router';
import { Home } from './home';

@NgModule({ imports: [RouterModule.forChild([{ path: 'users', component: Home }])] })
export class AdminModule {}
`,
    'src/home.ts': `${CORE}\n${component('Home', "selector: 'app-home', templateUrl: './home.html',", `\n  sound = 1;\n\n  fail(): void {\n    ${throwing('handler')}\n  }\n`)}`,
    'src/home.html': '<button (click)="fail()">Throw</button>\n<h1>Shop {{ sound }}</h1>\n',
  },
  routes: {
    'GET /': 'src/routes.ts',
    'GET /*': 'src/routes.ts',
    'GET /orders/:id': 'src/orders.ts',
    'GET /admin/users': 'src/admin.ts',
  },
  handler: 'src/home.ts',
  built: ['src/home.ts'],
  types: ['ngc', 'src/home.html', '{{ sound }}', '{{ noise }}'],
  element: 'src/home.html',
};

/** The parts that an app has whose first page is one component. */
const partsOf = (home: string, checker: string) => ({
  handler: home,
  built: [home],
  types: [checker, home, ...TYPE_ERROR] as ContractApp['types'],
  element: home,
});

const viteReact: ContractApp = {
  frameworks: ['vite', 'react', 'react-router'],
  installed: () => viteApp('react-ts', ['react-router@7']),
  files: {
    'src/App.tsx': REACT_APP,
    'src/main.tsx': `import { createRoot } from 'react-dom/client';
import { createBrowserRouter, RouterProvider } from 'react-router';
import App from './App.tsx';

const router = createBrowserRouter([{ path: '/', element: <App /> }]);
createRoot(document.getElementById('root')!).render(<RouterProvider router={router} />);
`,
  },
  routes: { 'GET /': 'src/main.tsx' },
  ...partsOf('src/App.tsx', 'tsc'),
};

const viteVue: ContractApp = {
  frameworks: ['vue', 'vue-router'],
  installed: () => viteApp('vue-ts', ['vue-router@4']),
  files: {
    'src/App.vue': VUE_HOME,
    'src/main.ts': `import { createApp } from 'vue';
import { createRouter, createWebHistory, RouterView } from 'vue-router';
import App from './App.vue';

const router = createRouter({ history: createWebHistory(), routes: [{ path: '/', component: App }] });
createApp(RouterView).use(router).mount('#app');
`,
  },
  routes: { 'GET /': 'src/main.ts' },
  ...partsOf('src/App.vue', 'vue-tsc'),
};

const viteSvelte: ContractApp = {
  frameworks: ['svelte'],
  installed: () => viteApp('svelte-ts'),
  // The template leaves its config in TypeScript to a second checker: see the definition's limits.
  without: ['vite.config.ts'],
  files: {
    'vite.config.js':
      "import { svelte } from '@sveltejs/vite-plugin-svelte';\n\nexport default { plugins: [svelte()] };\n",
    'src/App.svelte': SVELTE_HOME,
  },
  routes: { 'GET /': 'index.html' },
  ...partsOf('src/App.svelte', 'svelte-check'),
};

const cra: ContractApp = {
  frameworks: ['cra'],
  installed: craApp,
  files: {
    'public/index.html': '<!doctype html>\n<link rel="icon" href="data:,">\n<div id="root"></div>\n',
    'src/index.js': `import { createRoot } from 'react-dom/client';
import App from './App';

createRoot(document.getElementById('root')).render(<App />);
`,
    'src/App.js': REACT_APP,
  },
  routes: { 'GET /': 'public/index.html' },
  handler: 'src/App.js',
  built: ['src/App.js'],
  element: 'src/App.js',
};

export const bundled = [viteReact, viteVue, viteSvelte, cra, webpack, rspack, angular];
