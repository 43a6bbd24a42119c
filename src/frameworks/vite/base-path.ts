import { originOf, type Value } from '../../source/syntax/evaluation/values.ts';
import type { Survey } from '../../workflows/routes/survey.ts';

/** A router's base path, which is often Vite's. */
export function basePath(survey: Survey, value: Value): string | undefined {
  const base = originOf(value) === 'import.meta.env.BASE_URL' ? survey.setting('vite', 'base') : value;
  return survey.text(base, 'the base path')?.replace(/^\..*/, '');
}
