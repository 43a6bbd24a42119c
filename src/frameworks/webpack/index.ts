import type { Framework } from '../../project/framework.ts';
import { webpackLogFormats, webpackBuildError } from './log.ts';

/** Only its reports are known. */
export const webpack: Framework = {
  name: 'webpack',
  errors: { logFormats: webpackLogFormats },
  messages: { hotUpdate: /^\[HMR\] App is up to date/, buildError: webpackBuildError },
};
