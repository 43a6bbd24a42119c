import type { RouteReader } from '../../../../project/abilities/routes.ts';
import { probedRoutes } from '../../booted-routes.ts';
import { symfonyRoutes } from '../../../../frameworks/symfony/routes.ts';

export const frameworkRouteReaders: RouteReader[] = [
  symfonyRoutes,
  probedRoutes('django', 'django_routes.py'),
  probedRoutes('rails', 'rails_routes.rb'),
];
