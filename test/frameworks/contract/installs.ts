import { prepared } from '../../support/app-cache.ts';
import { onNode24 } from '../../support/frameworks.ts';
import { laravelApp } from '../../support/php-apps.ts';

// The generators of these download their templates from GitHub, or install far more than an app needs.

const TYPESCRIPT = 'typescript@6.0.3';
const REACT = ['react@19.3.1', 'react-dom@19.3.1', '@types/react@19.3.4', '@types/react-dom@19'];

function installed(name: string, scripts: Record<string, string>, packages: string[], type = 'module') {
  return () =>
    prepared(name, [
      { 'package.json': { name, private: true, type, scripts } },
      onNode24(['npm', 'install', '--no-audit', '--no-fund', ...packages]),
    ]);
}

export const astroApp = installed('astro', { dev: 'astro dev' }, ['astro@7.5.3', '@astrojs/check@0.9.12', TYPESCRIPT]);

export const honoApp = installed('hono', { dev: 'tsx watch src/index.ts' }, [
  'hono@5.0.6',
  '@hono/node-server@2.2.0',
  'tsx@4.23.16',
  '@types/node@24',
  TYPESCRIPT,
]);

export const nestApp = installed('nest', { start: 'nest start', 'start:dev': 'nest start --watch' }, [
  '@nestjs/core@12.7.0',
  '@nestjs/common@12.7.2',
  '@nestjs/platform-express@12.6.3',
  '@nestjs/cli@12.0.15',
  'reflect-metadata@0.2.2',
  'rxjs@7.8.2',
  '@types/node@24',
  TYPESCRIPT,
]);

export const webpackApp = installed(
  'webpack',
  { start: 'webpack serve' },
  ['webpack@5.114.4', 'webpack-cli@8.0.0', 'webpack-dev-server@6.4.1'],
  'commonjs',
);

export const rspackApp = installed('rspack', { dev: 'rspack dev' }, [
  '@rspack/core@2.3.7',
  '@rspack/cli@2.3.7',
  '@rspack/dev-server@2.2.3',
]);

export const angularApp = installed(
  'angular',
  { ng: 'ng', start: 'ng serve', build: 'ng build' },
  [
    ...['core', 'common', 'compiler', 'compiler-cli', 'platform-browser', 'router'].map(
      (name) => `@angular/${name}@22.3.4`,
    ),
    '@angular/build@22.3.2',
    '@angular/cli@22.3.2',
    'rxjs@7.8.2',
    'tslib@2',
    TYPESCRIPT,
  ],
  'commonjs',
);

export const reactRouterApp = installed(
  'react-router',
  { dev: 'react-router dev', typecheck: 'react-router typegen && tsc' },
  [
    ...['react-router', '@react-router/dev', '@react-router/node'].map((name) => `${name}@8.5.5`),
    ...REACT,
    'isbot@5',
    'vite@8.4.5',
    TYPESCRIPT,
  ],
);

export const tanStackStartApp = installed('tanstack-start', { dev: 'vite dev' }, [
  '@tanstack/react-start@1.170.1',
  '@tanstack/react-router@1.171.0',
  '@vitejs/plugin-react@6.4.0',
  ...REACT,
  'vite@8.4.5',
  TYPESCRIPT,
]);

export function craApp() {
  const manifest = {
    private: true,
    scripts: { start: 'react-scripts start' },
    browserslist: ['last 1 chrome version'],
    eslintConfig: { extends: ['react-app'] },
  };
  return prepared('cra', [
    { 'package.json': manifest },
    ['npm', 'install', 'react@18', 'react-dom@18', 'react-scripts@5'],
  ]);
}

export async function inertiaApp() {
  return prepared('laravel-inertia', [
    ['cp', '-a', `${await laravelApp(['inertiajs/inertia-laravel:^2'])}/.`, '.'],
    ['npm', 'install', '@inertiajs/react@2', 'react@19', 'react-dom@19'],
  ]);
}
