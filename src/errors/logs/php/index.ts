import { codeigniterEntry } from '../../../frameworks/codeigniter/log.ts';
import { serverError, type LogFormat } from '../../../project/abilities/log-format.ts';
import { phpErrorAt } from '../../php/fatal-errors.ts';
import { monologEntry } from './monolog.ts';

const ownError: LogFormat = (lines, index) => {
  const error = phpErrorAt(lines, index);
  return error && { next: error.next, error: serverError(error.message, error.frames) };
};

export const phpLogFormats: LogFormat[] = [monologEntry, codeigniterEntry, ownError];
