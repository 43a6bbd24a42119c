import { probedRoutes } from '../../workflows/routes/booted-routes.ts';

export default [probedRoutes('rails', 'rails_routes.rb')];
