import type { RouteReader } from '../route.ts';
import { frameworkRouteReaders } from './frameworks/index.ts';
import { next } from './next.ts';
import { phpRouteReaders } from './php/index.ts';

export const ROUTE_READERS: RouteReader[] = [next, ...phpRouteReaders, ...frameworkRouteReaders];
