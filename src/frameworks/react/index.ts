import { byDependency, type Framework } from '../../project/framework.ts';
import { reactMessages } from './messages.ts';

export const react: Framework = {
  name: 'react',
  versions: '>=16.8 <20',
  target: 'frontend',
  detect: (pkg) => byDependency('react')(pkg) ?? (pkg.npmDependency('next') ? {} : undefined),
  errors: {
    // Fast Refresh's name for a component that has none.
    generatedNames: /^_c\d*$/,
    // It wraps a server frame's URL, and encodes it once more than it was.
    plainLocation: (location) =>
      location.startsWith('about://React/')
        ? location.replace(/^about:\/\/React\/[^/]+\//, '').replace(/%25(?=[\dA-F]{2})/g, '%')
        : location,
  },
  generators: { component: () => import('./component.ts'), page: () => import('./no-router.ts') },
  messages: reactMessages,
  renderCalls:
    /jsx(?:DEV|s|With)|(?:^|\.)jsx$|createElementWith|\.createElement$|flushSync|hydrateRoot|renderRoot|performWork/,
  inPage: { renderStreams: [/x-component/], controlFlow: [/^Suspense Exception/] },
};
