import { dumpedError } from '../../../frameworks/symfony/log.ts';
import type { LogFormat } from '../../../project/abilities/log-format.ts';
import { pythonTraceback } from '../python.ts';
import { railsException, rubyUncaught } from '../ruby.ts';

export const frameworkLogFormats: LogFormat[] = [pythonTraceback, railsException, rubyUncaught, dumpedError];
