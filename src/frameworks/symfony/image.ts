import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { run } from '../../workflows/docker/generate/instructions.ts';
import { phpRecipe } from '../php/image.ts';

export default function symfonyRecipe(pkg: Package): Recipe {
  return phpRecipe(pkg, {
    stack: 'symfony',
    env: 'APP_ENV=prod',
    extensions: ['intl', 'pdo_mysql', 'pdo_pgsql'],
    steps: [pkg.has('importmap.php') && run('php bin/console importmap:install', 'php bin/console asset-map:compile')],
    // Symfony does not start without its committed defaults. Secrets belong in .env.local, which stays out.
    ignore: ['var', 'config/secrets/*/*.decrypt.private.php', '!.env', '!.env.prod'],
    notes: [
      "It needs APP_SECRET in its environment. Symfony's .env is copied into the image, so keep secrets in .env.local.",
    ],
    service: { ignoresEnvFile: true },
  });
}
