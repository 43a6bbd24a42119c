import type { LogFormat } from '../format.ts';

export const phpLogFormats: LogFormat[] = [];
