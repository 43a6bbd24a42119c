import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { symfonyApp } from '../../support/backend-apps.ts';
import { connect, type Server } from '../../support/client.ts';
import { startMariaDb, startPostgres, type DatabaseServer } from '../../support/databases.ts';
import { codeigniterApp, laravelApp } from '../../support/php-apps.ts';
import { askerOf } from '../../support/php-probes.ts';
import { freePort } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';

const TABLE = `CREATE TABLE teas (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL); INSERT INTO teas VALUES (1, 'Assam');`;

let maria: DatabaseServer;
let postgres: DatabaseServer;
beforeAll(async () => {
  await Promise.all([startMariaDb().then((one) => (maria = one)), startPostgres().then((one) => (postgres = one))]);
  await Promise.all([maria.sql(TABLE), postgres.sql(TABLE)]);
});
afterAll(() => Promise.all([maria?.stop(), postgres?.stop()]));

/** What an app does for `?do=`, in the words of its own database layer. */
interface Layer {
  rename(id: string, name: string): string;
  raw(sql: string): string;
  value(sql: string): string;
  begin: string;
  commit: string;
}

const actions = ({ rename, raw, value, begin, commit }: Layer) => `
        switch ($_GET['do'] ?? '') {
            case 'same': ${rename('1', "'Assam'")}; break;
            case 'missed': ${rename('404', "'Nobody'")}; break;
            case 'inside': ${begin}; ${rename('1', "'Assam'")}; ${commit}; ${begin};
                ${rename('405', "'Within'")}; ${commit}; break;
            case 'deleted': ${raw('DELETE FROM teas WHERE id = 406')}; break;
            case 'listed': foreach (range(1, 6) as $id) { ${value('SELECT name FROM teas WHERE id = {$id}')}; } break;
            case 'failed': try { ${rename('1', 'null')}; } catch (\\Exception) {} break;
            case 'counted': ${raw('SET @calls = 0')}; ${raw("UPDATE teas SET name = 'Assam' WHERE id = (@calls := @calls + 1) + 500")};
                $body = ${value('SELECT @calls')}; ${rename('407', "'Counted'")}; $body .= ' '.${value('SELECT ROW_COUNT()')};
                ${value('SELECT SQL_CALC_FOUND_ROWS id FROM teas LIMIT 0')}; ${rename('408', "'Found'")}; $body .= ' '.${value('SELECT FOUND_ROWS()')}; break;
            case 'fresh': ${begin}; ${raw("INSERT INTO teas VALUES (2, 'Sencha')")}; ${rename('2', "'Sencha'")};
                ${raw('DELETE FROM teas WHERE id = 2')}; ${commit};
        }`;

const login = ({ host, user, password, database }: DatabaseServer) =>
  `'host' => '${host}', 'hostname' => '${host}', 'username' => '${user}', 'password' => '${password}', 'database' => '${database}', 'port' => (int) $_GET['port']`;

const APPS = [
  {
    name: 'Laravel',
    base: () => laravelApp(),
    file: 'routes/web.php',
    drivers: ['mysql', 'mariadb', 'pgsql'],
    files: () => ({
      'routes/web.php': `<?php
Route::get('/', fn () => 'Shop');
Route::get('/db', function () {
        config(['database.connections.shop' => ['driver' => $_GET['driver'], ${login(maria)}]]);
        $db = DB::connection('shop');${actions({
          rename: (id, name) => `$db->table('teas')->where('id', ${id})->update(['name' => ${name}])`,
          raw: (sql) => `$db->statement("${sql}")`,
          value: (sql) => `$db->scalar("${sql}")`,
          begin: '$db->beginTransaction()',
          commit: '$db->commit()',
        })}
        return $body ?? 'done';
});`,
    }),
  },
  {
    name: 'CodeIgniter',
    base: () => codeigniterApp(),
    file: 'app/Controllers/Shop.php',
    drivers: ['MySQLi', 'Postgre'],
    files: () => ({
      'app/Config/Routes.php': "<?php\n$routes->get('/', fn () => 'Shop');\n$routes->get('db', 'Shop::index');",
      'app/Controllers/Shop.php': `<?php
namespace App\\Controllers;

class Shop extends BaseController
{
    public function index()
    {
        $db = db_connect(['DBDriver' => $_GET['driver'], 'charset' => 'utf8', 'DSN' => '', ${login(maria)}]);${actions({
          rename: (id, name) => `$db->table('teas')->where('id', ${id})->update(['name' => ${name}])`,
          raw: (sql) => `$db->query("${sql}")`,
          value: (sql) => `current($db->query("${sql}")->getRowArray() ?? [])`,
          begin: '$db->transBegin()',
          commit: '$db->transCommit()',
        })}
        return $body ?? 'done';
    }
}`,
    }),
  },
  {
    name: 'Symfony',
    base: () => symfonyApp(),
    file: 'src/Controller/ShopController.php',
    drivers: ['pdo_mysql', 'mysqli', 'pdo_pgsql'],
    files: () => ({
      'config/packages/shop.yaml': JSON.stringify({
        doctrine: {
          dbal: {
            connections: {
              pdo_mysql: { url: maria.url, server_version: '10.11.0-MariaDB' },
              mysqli: { url: maria.url.replace('mysql', 'mysqli'), server_version: '10.11.0-MariaDB' },
              pdo_pgsql: { url: postgres.url, server_version: '15' },
            },
          },
        },
      }),
      'src/Entity/.keep': '',
      'src/Controller/ShopController.php': `<?php
namespace App\\Controller;

class ShopController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController
{
    #[\\Symfony\\Component\\Routing\\Attribute\\Route('/{page?}')]
    public function index(\\Doctrine\\Persistence\\ManagerRegistry $doctrine)
    {
        $db = $doctrine->getConnection($_GET['driver'] ?? null);${actions({
          rename: (id, name) => `$db->update('teas', ['name' => ${name}], ['id' => ${id}])`,
          raw: (sql) => `$db->executeStatement("${sql}")`,
          value: (sql) => `$db->fetchOne("${sql}")`,
          begin: '$db->beginTransaction()',
          commit: '$db->commit()',
        })}
        return new \\Symfony\\Component\\HttpFoundation\\Response($body ?? 'done');
    }
}`,
    }),
  },
];

describe.each(APPS)('$name', ({ base, files, file, drivers }) => {
  let server: Server;
  let app: ReturnType<typeof askerOf>;
  beforeAll(async () => {
    const root = copyOf(await base(), files());
    server = await connect({ root });
    await server.call('start_dev_server', { target: 'backend', port: await freePort() });
    app = askerOf(server, root);
  });
  afterAll(() => server?.close());

  const isPostgres = (driver: string) => /pgsql|Postgre/.test(driver);
  const urlOf = (driver: string, action: string) =>
    `/db?do=${action}&driver=${driver}&port=${(isPostgres(driver) ? postgres : maria).port}`;
  /** On a loaded machine, any statement may be slow. */
  const notesOf = async (driver: string, action: string) =>
    (await app.notes(urlOf(driver, action))).filter((note: string) => !/ took \d/.test(note));

  test.each(drivers)('%s: an update that changes nothing has matched, and the rest get their notes', async (driver) => {
    expect((await app.ask(urlOf(driver, 'same'))).text).toMatch(/ 200\ndone\b/);
    for (const action of ['same', 'fresh']) expect(await notesOf(driver, action), action).toEqual([]);
    for (const [action, message] of [
      ['missed', /Nobody.* matched no row$/],
      ['inside', /Within.* matched no row$/],
      ['deleted', /406 matched no row$/],
      ['listed', /N\+1: one line ran this 6 times/],
      ['failed', isPostgres(driver) ? /violates not-null constraint/ : /Column 'name' cannot be null/],
    ] as const) {
      const notes = await notesOf(driver, action);
      expect(notes, action).toEqual([expect.stringMatching(message)]);
      expect(notes[0]).toContain(` ${file}:`);
    }
  });

  test('on MySQL, the app sees nothing of our look for the matched rows', async () => {
    expect((await app.ask(urlOf(drivers[0], 'counted'))).data.body).toMatch(/^1 0 1\b/);
  });
});
