import type { RouteReader } from '../../route.ts';
import { probedRoutes } from './probed.ts';
import { symfonyRoutes } from './symfony.ts';

export const frameworkRouteReaders: RouteReader[] = [
  symfonyRoutes,
  probedRoutes('django', 'django_routes.py'),
  probedRoutes('rails', 'rails_routes.rb'),
];
