import type { LogFormat } from '../format.ts';

export const frameworkLogFormats: LogFormat[] = [];
