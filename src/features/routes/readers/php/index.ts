import type { RouteReader } from '../../route.ts';

export const phpRouteReaders: RouteReader[] = [];
