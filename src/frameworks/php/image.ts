import { stringEntries } from '../../core/json.ts';
import type { Package } from '../../project/package.ts';
import { NodeInstall } from '../../workflows/docker/generate/node-install.ts';
import { aptInstall, run, type Lines, type Recipe } from '../../workflows/docker/generate/instructions.ts';

const PORT = 8080;
const USUAL_MINOR = 4;
/** Extensions that the official image can build, with the Debian package that each needs. */
const EXTENSIONS: Record<string, string> = {
  bcmath: '',
  exif: '',
  gd: 'libpng-dev',
  gmp: 'libgmp-dev',
  intl: 'libicu-dev',
  mysqli: '',
  pcntl: '',
  pdo_mysql: '',
  pdo_pgsql: 'libpq-dev',
  pgsql: 'libpq-dev',
  soap: 'libxml2-dev',
  sockets: '',
  zip: 'libzip-dev',
};

interface Framework {
  env: string;
  extensions: string[];
  ignore: string[];
  note: string;
}

const FRAMEWORKS = {
  laravel: {
    env: 'APP_ENV=production LOG_CHANNEL=stderr',
    extensions: ['bcmath', 'intl', 'pcntl', 'pdo_mysql', 'pdo_pgsql'],
    ignore: [
      'bootstrap/cache/*.php',
      'public/hot',
      'public/storage',
      'storage/app/*/*',
      'storage/framework/*/*',
      'storage/logs/*',
    ],
    note: 'It needs APP_KEY in its environment, and then php artisan migrate --force.',
  },
  codeigniter: {
    env: 'CI_ENVIRONMENT=production',
    extensions: ['intl', 'mysqli', 'pgsql'],
    ignore: ['writable/*/*'],
    note: 'It needs app_baseURL in its environment.',
  },
  symfony: {
    env: 'APP_ENV=prod',
    extensions: ['intl', 'pdo_mysql', 'pdo_pgsql'],
    // Symfony does not start without its committed defaults. Secrets belong in .env.local, which stays out.
    ignore: ['var', 'config/secrets/*/*.decrypt.private.php', '!.env', '!.env.prod'],
    note: "It needs APP_SECRET in its environment. Symfony's .env is copied into the image, so keep secrets in .env.local.",
  },
} satisfies Record<string, Framework>;

export function phpFramework(pkg: Package): keyof typeof FRAMEWORKS | undefined {
  if (pkg.uses('laravel')) return 'laravel';
  if (pkg.uses('codeigniter')) return 'codeigniter';
  return pkg.has('bin/console') && pkg.has('config/bundles.php') ? 'symfony' : undefined;
}

function phpVersion(pkg: Package): string {
  const range = stringEntries(pkg.json('composer.json')?.require).php ?? '';
  const named = [...range.matchAll(/(?<![.\d]|< ?)([78])\.(\d)/g)].at(-1);
  const isOpen = named?.[1] === '8' && /[\^>]/.test(range) && !range.includes('<');
  if (named && !isOpen) return named[0];
  return `8.${Math.max(USUAL_MINOR, Number(named?.[2] ?? 0))}`;
}

function baseStage(pkg: Package, { env, extensions: usual }: Framework): Lines {
  const manifests = `${pkg.text('composer.json')}${pkg.text('composer.lock')?.replace(/"(?:suggest|require-dev)": \{[^}]*\}/g, '')}`;
  const extensions = Object.keys(EXTENSIONS).filter(
    (name) => usual.includes(name) || manifests.includes(`"ext-${name}"`),
  );
  const libraries = new Set(extensions.flatMap((name) => EXTENSIONS[name] || []));
  const site = [
    `<VirtualHost *:${PORT}>`,
    'DocumentRoot /var/www/html/public',
    '<Directory /var/www/html/public>',
    'AllowOverride All',
    'FallbackResource /index.php',
    '</Directory>',
    '</VirtualHost>',
  ];
  return [
    `FROM php:${phpVersion(pkg)}-apache AS base`,
    run(aptInstall(...libraries, 'unzip'), `docker-php-ext-install ${extensions.join(' ')}`),
    run(
      'cp "$PHP_INI_DIR/php.ini-production" "$PHP_INI_DIR/php.ini"',
      'a2enmod rewrite',
      `echo 'Listen ${PORT}' >/etc/apache2/ports.conf`,
      `printf '%s\\n' \\\n${site.map((line) => `    '${line}' \\\n`).join('')}    >/etc/apache2/sites-available/000-default.conf`,
    ),
    `ENV ${env}`,
    'WORKDIR /var/www/html',
  ];
}

/** Node joins PHP's stage, because a Vite plugin may call artisan. */
function assetSteps(install: NodeInstall): Lines {
  return [
    `COPY --from=${install.image} /usr/local /opt/node`,
    'ENV PATH=/opt/node/bin:$PATH',
    install.tooling,
    run(install.install, `${install.manager} run build`, 'rm -rf node_modules'),
  ];
}

export function phpRecipe(pkg: Package, stack: keyof typeof FRAMEWORKS): Recipe {
  const framework: Framework = FRAMEWORKS[stack];
  const hasAssets = pkg.scripts().some(({ name, ecosystem }) => name === 'build' && ecosystem === 'npm');
  const assets = hasAssets ? new NodeInstall(pkg) : undefined;
  const hasLocalPackages = /"type" *: *"path"/.test(pkg.text('composer.json') ?? '');
  const build = [
    'FROM base AS build',
    'COPY --from=composer:2 /usr/bin/composer /usr/bin/composer',
    'ENV COMPOSER_ALLOW_SUPERUSER=1',
    hasLocalPackages ? 'COPY . .' : 'COPY composer.* ./',
    'RUN composer install --no-dev --no-scripts --no-autoloader --no-interaction --no-progress',
    !hasLocalPackages && 'COPY . .',
    'RUN composer dump-autoload --no-dev --optimize',
    stack === 'symfony' &&
      pkg.has('importmap.php') &&
      run('php bin/console importmap:install', 'php bin/console asset-map:compile'),
    ...(assets ? assetSteps(assets) : []),
  ];
  const final = [
    'FROM base',
    'COPY --from=build --chown=www-data:www-data /var/www/html .',
    'USER www-data',
    `EXPOSE ${PORT}`,
  ];
  return {
    stack,
    port: PORT,
    stages: [baseStage(pkg, framework), build, final],
    ignore: ['vendor', 'auth.json', ...(assets?.ignore ?? []), ...framework.ignore],
    notes: [framework.note],
  };
}
