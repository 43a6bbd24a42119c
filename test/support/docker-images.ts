import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { writeFiles } from './projects.ts';

// The tests reach no image registry. A stand-in holds this machine's own copy of the real program, on BusyBox, laid out
// as the official image is. What would need the network (apt-get, docker-php-ext-install) succeeds and does nothing.

interface Recipe {
  /** Copied with the libraries that they load. */
  programs?: () => string[];
  /** Copied as they are. */
  folders?: () => string[];
  /** A text that starts with #! is made executable. */
  files?: Record<string, string>;
  /** Shell commands, run in the image's root folder. */
  finish?: string;
  /** Dockerfile instructions. */
  changes: string[];
}

const CACHE = path.join(tmpdir(), 'web-dev-mcp-images');
const PATH = 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const NOTHING = '#!/bin/sh\n';
const ACCOUNTS = { root: 0, 'www-data': 33, nginx: 101, node: 1000, sail: 1337, nobody: 65_534 };
const NPM = path.resolve(process.execPath, '../../lib/node_modules/npm');

const inFolder = (folder: string) => fs.readdirSync(folder).map((name) => path.join(folder, name));
const phpExtensions = () =>
  inFolder('/usr/lib/php')
    .filter((folder) => /\d{8}$/.test(folder))
    .flatMap(inFolder);

const postgresFolder = () => inFolder('/usr/lib/postgresql').at(-1);

const isFile = (file: string) => fs.statSync(file).isFile();
const librariesNamed = (name: RegExp) =>
  inFolder('/usr/lib')
    .filter((folder) => folder.endsWith('-linux-gnu'))
    .flatMap(inFolder)
    .filter((file) => name.test(file));
/** Chromium loads these by name, so ldd does not list them. */
const nssModules = () => librariesNamed(/lib(?:softokn3|freebl\w*|nssckbi)\./);
/** In every Debian image. Native npm packages need them. */
const glibc = () => librariesNamed(/\/lib(?:dl|rt|pthread|util)\.so\./);

const NODE = {
  programs: () => [process.execPath, ...glibc()],
  folders: () => [NPM],
  finish: `mkdir -p moved usr/local/lib/node_modules; mv .${process.execPath} .${NPM} moved/
    mv moved/node usr/local/bin/; mv moved/npm usr/local/lib/node_modules/; rmdir moved
    for name in npm npx; do ln -sf ../lib/node_modules/npm/bin/$name-cli.js usr/local/bin/$name; done`,
  changes: [PATH, 'CMD ["node"]'],
};

export const STAND_INS = {
  busybox: { changes: [PATH, 'CMD ["sh"]'] },
  node: NODE,
  /** The Node image after Debian's chromium package is installed in it. */
  chromium: {
    ...NODE,
    programs: () => [process.execPath, ...inFolder('/usr/lib/chromium').filter(isFile), ...nssModules(), ...glibc()],
    folders: () => [
      NPM,
      '/usr/bin/chromium',
      '/usr/lib/chromium',
      '/etc/chromium.d',
      '/etc/fonts',
      '/usr/share/fonts/truetype/dejavu',
    ],
  },
  nginx: {
    programs: () => ['/usr/sbin/nginx'],
    folders: () => ['/etc/nginx/mime.types'],
    files: {
      // As in nginxinc/nginx-unprivileged.
      'etc/nginx/nginx.conf': `pid /tmp/nginx.pid; error_log stderr; events {}
        http { include mime.types; access_log off; include conf.d/*.conf; }`,
      'etc/nginx/conf.d/default.conf': 'server { listen 8080; root /usr/share/nginx/html; }',
      'usr/share/nginx/html/index.html': '<h1>Welcome to nginx!</h1>',
    },
    finish: 'mkdir -p var/lib/nginx; chmod 777 var/lib/nginx',
    changes: [PATH, 'USER 101', 'EXPOSE 8080', 'CMD ["nginx", "-g", "daemon off;"]'],
  },
  /** php:apache, with Composer where the composer image has it. */
  php: {
    programs: () => [
      '/usr/bin/php',
      '/usr/sbin/apache2',
      '/usr/bin/unzip',
      ...glibc(),
      ...phpExtensions(),
      ...inFolder('/usr/lib/apache2/modules').filter((file) => /libphp|mod_deflate|mod_mime\.so/.test(file)),
    ],
    folders: () => [
      '/etc/php',
      '/usr/share/php',
      '/usr/bin/composer',
      '/usr/share/zoneinfo',
      '/usr/share/doc/composer',
      '/etc/apache2',
      '/usr/lib/apache2',
      '/etc/mime.types',
      '/usr/share/php/data',
    ],
    files: {
      'usr/local/bin/docker-php-ext-install': NOTHING,
      'usr/local/bin/a2enmod': '#!/bin/sh\nfor m; do ln -sf ../mods-available/$m.load /etc/apache2/mods-enabled/; done',
      'usr/local/bin/apache2-foreground': '#!/bin/sh\n. /etc/apache2/envvars\nexec apache2 -DFOREGROUND',
      'usr/local/etc/php/php.ini-production': '',
      'etc/apache2/conf-enabled/docker-php.conf':
        '<Directory /var/www/>\nOptions -Indexes\nAllowOverride All\n</Directory>',
    },
    finish: `open='var/www/html var/run/apache2 var/lock/apache2 var/log/apache2 var/lib/php/sessions'
      mkdir -p $open usr/local/etc/php/conf.d; chmod 1777 $open
      ln -sf ../sites-available/000-default.conf etc/apache2/sites-enabled/`,
    changes: [PATH, 'ENV PHP_INI_DIR=/usr/local/etc/php', 'WORKDIR /var/www/html', 'CMD ["apache2-foreground"]'],
  },
  /** Its entry point does what the official one does: a first start that only a socket reaches, then the real one. */
  postgres: {
    programs: () => ['postgres', 'initdb', 'pg_ctl', 'psql'].map((name) => `${postgresFolder()}/bin/${name}`),
    folders: () => [
      ...['dict_snowball', 'plpgsql'].map((name) => `${postgresFolder()}/lib/${name}.so`),
      postgresFolder().replace('/lib/', '/share/'),
      '/usr/share/zoneinfo/UTC',
    ],
    files: {
      'usr/local/bin/start-postgres': `#!/bin/sh -e
        export PATH=$PATH:$(echo /usr/lib/postgresql/*/bin) PGDATA=/var/lib/postgresql/data PGHOST=/tmp
        if [ "$(id -u)" = 0 ]; then mkdir -p $PGDATA; chown nobody $PGDATA; exec su nobody -c "exec $0"; fi
        user=\${POSTGRES_USER:-postgres}
        if [ ! -s $PGDATA/PG_VERSION ]; then
          echo "\${POSTGRES_PASSWORD:-none}" >/tmp/password
          initdb -U "$user" --pwfile=/tmp/password -E UTF8 --locale=C --no-sync
          echo "host all all all \${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}" >>$PGDATA/pg_hba.conf
          pg_ctl -w -o "-F -h '' -k /tmp" start
          [ "\${POSTGRES_DB:-$user}" = postgres ] || psql -U "$user" -c "CREATE DATABASE \\"\${POSTGRES_DB:-$user}\\"" postgres
          pg_ctl -w stop
        fi
        exec postgres -F -h 0.0.0.0 -k /tmp`,
    },
    changes: [PATH, 'EXPOSE 5432', 'CMD ["start-postgres"]'],
  },
} satisfies Record<string, Recipe>;

export type StandIn = keyof typeof STAND_INS;

async function assemble(recipe: Recipe, root: string) {
  fs.chmodSync(root, 0o755);
  const programs = recipe.programs?.() ?? [];
  const { stdout } = await execa('ldd', ['/bin/sh', ...programs], { reject: false });
  for (const file of new Set([...programs, ...(stdout.match(/(?<=\s)\/\S+(?= \()/g) ?? [])])) {
    if (isFile(file)) fs.cpSync(fs.realpathSync(file), path.join(root, file));
  }
  const folders = (recipe.folders?.() ?? []).filter((folder) => fs.existsSync(folder));
  if (folders.length > 0) await execa('cp', ['-aL', '--parents', ...folders, root], { reject: false });
  const accounts = Object.entries(ACCOUNTS);
  const files = {
    'etc/passwd': accounts.map(([name, id]) => `${name}:x:${id}:${id}::/home/${name}:/bin/sh\n`).join(''),
    'etc/group': accounts.map(([name, id]) => `${name}:x:${id}:\n`).join(''),
    'usr/bin/apt-get': NOTHING,
    ...recipe.files,
  };
  writeFiles(root, files);
  for (const [name, text] of Object.entries(files)) if (text.startsWith('#!')) fs.chmodSync(`${root}/${name}`, 0o755);
  const homes = accounts.map(([name, id]) => `mkdir -p home/${name}; chown ${id}:${id} home/${name}`);
  const script = `mkdir -p bin tmp usr/local/bin; chmod -R a+rX .; chmod 1777 tmp; cp /bin/busybox bin/
    for name in $(bin/busybox --list); do [ -e bin/$name ] || ln -s busybox bin/$name; done
    ln -s /bin/env usr/bin/env; ${homes.join('; ')}
    ${recipe.finish ?? ''}`;
  await execa('sh', ['-ec', script], { cwd: root });
}

/** The image's file system as a tar file, for `docker import`. It is kept between runs. */
export async function standInArchive(kind: StandIn) {
  const recipes = createHash('sha1').update(fs.readFileSync(import.meta.filename) + process.version);
  const archive = path.join(CACHE, `${kind}-${recipes.digest('hex').slice(0, 10)}.tar`);
  if (fs.existsSync(archive)) return archive;
  fs.mkdirSync(CACHE, { recursive: true });
  const root = fs.mkdtempSync(`${archive}.`);
  try {
    await assemble(STAND_INS[kind], root);
    await execa('tar', ['-cf', `${root}.part`, '-C', root, '.']);
    fs.renameSync(`${root}.part`, archive);
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
  return archive;
}
