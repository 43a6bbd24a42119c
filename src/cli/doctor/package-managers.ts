import { firstLineOf, runShown } from '../../core/runner/own-programs.ts';

interface Manager {
  program: string;
  steps: string[];
}

const MANAGERS: Partial<Record<NodeJS.Platform, Manager[]>> = {
  linux: [
    { program: 'apt-get', steps: ['update', 'install -y chromium'] },
    { program: 'dnf', steps: ['install -y chromium'] },
    { program: 'pacman', steps: ['-S --needed --noconfirm chromium'] },
    { program: 'apk', steps: ['add chromium'] },
  ],
  darwin: [{ program: 'brew', steps: ['install --cask google-chrome'] }],
  win32: [
    {
      program: 'winget',
      steps: ['install --exact --id Google.Chrome --silent --accept-package-agreements --accept-source-agreements'],
    },
  ],
};

const STEP_MINUTES = 10;

function needsSudo(): boolean {
  return process.platform === 'linux' && process.getuid?.() !== 0;
}

function findManager(): Manager | undefined {
  return MANAGERS[process.platform]?.find(({ program }) => firstLineOf([program, '--version']) !== undefined);
}

/** Installs a browser with the system's package manager, if there is one and it needs no password. */
export function installSystemBrowser(): void {
  const manager = findManager();
  if (!manager) return;
  const command = needsSudo() ? ['sudo', '-n', manager.program] : [manager.program];
  if (needsSudo() && firstLineOf([...command, '--version']) === undefined) return;
  process.stderr.write(`Installing a browser with ${manager.program}\n`);
  for (const step of manager.steps) runShown([...command, ...step.split(' ')], STEP_MINUTES);
}

/** The same installation as a line for the user to type, if there is a package manager. */
export function systemInstallCommand(): string | undefined {
  const manager = findManager();
  return manager?.steps.map((step) => `${needsSudo() ? 'sudo ' : ''}${manager.program} ${step}`).join(' && ');
}
