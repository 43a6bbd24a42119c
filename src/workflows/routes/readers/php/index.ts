import type { RouteReader } from '../../../../project/abilities/routes.ts';
import { codeigniterRoutes } from '../../../../frameworks/codeigniter/routes.ts';
import { laravelRoutes } from '../../../../frameworks/laravel/routes.ts';

export const phpRouteReaders: RouteReader[] = [laravelRoutes, codeigniterRoutes];
