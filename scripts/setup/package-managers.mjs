import { run, succeeds } from './run.mjs';

const MANAGERS = {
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

const needsSudo = process.platform === 'linux' && process.getuid() !== 0;

/** Installs a browser with the system's package manager, if there is one and it needs no password. */
export function installSystemBrowser() {
  const manager = findManager();
  if (!manager) return;
  const command = needsSudo ? ['sudo', '-n', manager.program] : [manager.program];
  if (needsSudo && !succeeds([...command, '--version'])) return;
  console.error(`Installing a browser with ${manager.program}`);
  for (const step of manager.steps) run([...command, ...step.split(' ')]);
}

/** The same installation as a line for the user to type, if there is a package manager. */
export function systemInstallCommand() {
  const manager = findManager();
  return manager?.steps.map((step) => `${needsSudo ? 'sudo ' : ''}${manager.program} ${step}`).join(' && ');
}

function findManager() {
  return MANAGERS[process.platform]?.find(({ program }) => succeeds([program, '--version']));
}
