import { App } from '../../src/core/app.ts';
import { withDefaults } from '../../src/core/settings/config.ts';
import { FRAMEWORKS } from '../../src/frameworks/index.ts';
import { Frameworks } from '../../src/project/framework.ts';

/** An App in this process, as the host makes one. */
export function appAt(root: string, settings = {}) {
  const app = new App(root, withDefaults(settings), FRAMEWORKS);
  app.use(Frameworks).all = FRAMEWORKS;
  return app;
}
