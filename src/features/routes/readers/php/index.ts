import type { RouteReader } from '../../route.ts';
import { codeigniterRoutes } from './codeigniter.ts';
import { laravelRoutes } from './laravel.ts';

export const phpRouteReaders: RouteReader[] = [laravelRoutes, codeigniterRoutes];
