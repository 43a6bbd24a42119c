import type { Framework } from '../../project/framework.ts';
import { webpackLogFormats } from './log.ts';

/** Only its log is known. */
export const webpack: Framework = { name: 'webpack', errors: { logFormats: webpackLogFormats } };
