import type { Framework } from '../../project/framework.ts';
import { webpackLogFormats, webpackBuildError } from './log.ts';

/** Only its reports and its marks in a page are known. */
export const webpack: Framework = {
  name: 'webpack',
  errors: { logFormats: webpackLogFormats },
  messages: { hotUpdate: /^\[HMR\] App is up to date/, buildError: webpackBuildError },
  inPage: {
    overlays: ['#webpack-dev-server-client-overlay'],
    devGlobals: [/^webpackHotUpdate/],
    devClients: [/\/webpack-dev-server/],
    toolingRequests: [/\.hot-update\.json(?:\?|$)/, /\/__webpack_hmr\b/],
    toolingSockets: [/^.*\n.*webpack-dev-server/, /^.*\/ws\n.*\bWebSocketClient\b.*\n.*\b(?:initSocket|socket)\b/],
    moduleClasses: [/\.[a-z\d-]+_([\w-]+)__[\w-]{5}(?![\w-])/gi],
  },
};
