import type { RouteReader } from '../../route.ts';

export const frameworkRouteReaders: RouteReader[] = [];
