import { onNode24 } from '../../support/frameworks.ts';
import { prepared } from '../../support/real-apps.ts';

export function expressApp() {
  return prepared('express', [
    ['npx', '--yes', 'express-generator@4.16.1', '--no-view', '.'],
    ['npm', 'install'],
  ]);
}

export function fastifyApp() {
  return prepared('fastify', [
    ['npx', '--yes', 'fastify-cli@8.0.2', 'generate', '.', '--esm'],
    ['npm', 'install', '--omit=dev'],
  ]);
}

export function svelteKitApp() {
  const choices = ['--template', 'minimal', '--types', 'ts', '--no-add-ons', '--no-install'];
  return prepared('sveltekit', [
    ['npx', '--yes', '--package', 'node@24.21.0', '--package', 'sv@0.17.1', 'sv', 'create', '.', ...choices],
    onNode24(['npm', 'install']),
  ]);
}

/** The routers whose generators download their templates from GitHub, installed side by side. */
export function routerPackages() {
  const packages = [
    ...['react-router', '@react-router/dev', '@react-router/fs-routes', '@react-router/node'].map(
      (name) => `${name}@8.5.5`,
    ),
    '@tanstack/react-router@1.171.0',
    '@tanstack/router-generator@1.169.1',
    'react@19',
    'react-dom@19',
    'isbot@5',
    'vite@8.4.5',
    'vue@3',
    'vue-router@5.5.3',
  ];
  return prepared('routers', [
    { 'package.json': { private: true, type: 'module' } },
    onNode24(['npm', 'install', ...packages]),
  ]);
}
