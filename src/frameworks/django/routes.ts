import { probedRoutes } from '../../workflows/routes/booted-routes.ts';

export default [probedRoutes('django', 'django_routes.py')];
