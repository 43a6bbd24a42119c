import type { LogFormat } from '../format.ts';
import { pythonTraceback } from './python.ts';
import { railsException, rubyUncaught } from './ruby.ts';
import { dumpedError } from './symfony.ts';

export const frameworkLogFormats: LogFormat[] = [pythonTraceback, railsException, rubyUncaught, dumpedError];
