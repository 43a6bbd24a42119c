import type { Toolset } from '../../toolkit/tool.ts';
import { checkRoutes } from './check-routes.ts';
import { getErrors } from './get-errors.ts';

export const diagnose: Toolset = { name: 'diagnose', tools: [getErrors, checkRoutes] };
