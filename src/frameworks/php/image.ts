import { stringEntries } from '../../core/json.ts';
import type { Lines, Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { aptInstall, run } from '../../workflows/docker/generate/instructions.ts';
import { NodeInstall } from '../../workflows/docker/generate/node-install.ts';

const APACHE_PORT = 8080;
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

/** What one PHP framework's image has of its own. */
interface PhpImage extends Pick<Recipe, 'stack' | 'notes' | 'service'> {
  env: string;
  extensions: string[];
  ignore: string[];
  /** Run once its packages are installed. */
  steps?: Lines;
}

function phpVersion(pkg: Package): string {
  const range = stringEntries(pkg.json('composer.json')?.require).php ?? '';
  const named = [...range.matchAll(/(?<![.\d]|< ?)([78])\.(\d)/g)].at(-1);
  const isOpen = named?.[1] === '8' && /[\^>]/.test(range) && !range.includes('<');
  if (named && !isOpen) return named[0];
  return `8.${Math.max(USUAL_MINOR, Number(named?.[2] ?? 0))}`;
}

function baseStage(pkg: Package, { env, extensions: usual }: PhpImage): Lines {
  const manifests = `${pkg.text('composer.json')}${pkg.text('composer.lock')?.replace(/"(?:suggest|require-dev)": \{[^}]*\}/g, '')}`;
  const extensions = Object.keys(EXTENSIONS).filter(
    (name) => usual.includes(name) || manifests.includes(`"ext-${name}"`),
  );
  const libraries = new Set(extensions.flatMap((name) => EXTENSIONS[name] || []));
  const site = [
    `<VirtualHost *:${APACHE_PORT}>`,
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
      `echo 'Listen ${APACHE_PORT}' >/etc/apache2/ports.conf`,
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
    install.publicArguments,
    run(install.install, `${install.manager} run build`, 'rm -rf node_modules'),
  ];
}

export function phpRecipe(pkg: Package, framework: PhpImage): Recipe {
  const { stack, notes, service, steps = [] } = framework;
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
    ...steps,
    ...(assets ? assetSteps(assets) : []),
  ];
  const final = [
    'FROM base',
    'COPY --from=build --chown=www-data:www-data /var/www/html .',
    'USER www-data',
    `EXPOSE ${APACHE_PORT}`,
  ];
  return {
    stack,
    port: APACHE_PORT,
    stages: [baseStage(pkg, framework), build, final],
    ignore: ['vendor', 'auth.json', ...(assets?.ignore ?? []), ...framework.ignore],
    notes,
    service,
  };
}
