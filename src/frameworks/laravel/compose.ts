import type { ComposeWrapper } from '../../project/abilities/commands.ts';

export const sail: ComposeWrapper = {
  name: 'sail',
  script: 'vendor/bin/sail',
  marks: /laravel\/sail\/runtimes|\bLARAVEL_SAIL\b|\blaravel\.test["']?:(?:\s|$)/,
  filesVariable: 'SAIL_FILES',
  expand: (args) => (/^(?:test|dusk)$/.test(args[0] ?? '') ? ['artisan', ...args] : undefined),
  setup: (variable) => ({
    // What its script would set. Its own checks would take down a stack that has a stopped container.
    env: {
      WWWUSER: variable('WWWUSER') ?? String(process.getuid?.() ?? 1000),
      WWWGROUP: variable('WWWGROUP') ?? String(process.getgid?.() ?? 1000),
      SAIL_SKIP_CHECKS: '1',
    },
    service: variable('APP_SERVICE') ?? 'laravel.test',
    user: variable('APP_USER') ?? 'sail',
    // Vite runs on the host.
    hostPort: Number(variable('VITE_PORT') ?? 5173),
  }),
};
