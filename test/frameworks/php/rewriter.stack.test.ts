import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../support/client.ts';
import { laravelApp } from '../../support/php-apps.ts';
import { makeProject } from '../../support/projects.ts';
import { run } from '../../support/real-apps.ts';

const PHP_85 = '/opt/web-dev-mcp/php85/bin/php';
const SCRIPTS = path.join(REPOSITORY, 'dist/scripts');

const ODD_CODE = String.raw`<?php
declare(strict_types=1);
namespace Odd;
use function strlen as size;
class Client { public function __construct(public int $n = 1) {} public function get() { return $this; } }
class Noisy { public function __destruct() { echo "gone\n"; } }
enum Suit: string { case Hearts = 'h'; const WILD = self::Hearts; public function class() { return self::class; } }
function &first(array &$all) { return $all[0]; }
function numbers() {
    try { yield 1; throw new \LogicException('mid'); }
    catch (\LogicException) { yield from [2, 3]; }
    finally { echo "closed\n"; }
}
function nothing(bool $early): void {
    if ($early) return;
    else echo "late\n";
}
function counted(Client $client = new Client(4)) { static $calls = 0; return ++$calls + $client->get()->n; }
function overruled() {
    try { throw new \Exception('a'); }
    catch (\Exception $error) { return 'caught'; }
    finally { return 'finally ' . implode(',', array_keys(get_defined_vars())); }
}
function scoped() { $noisy = new Noisy; return print "leaving\n"; }
function jumps(int $n) {
    again:
    try { if ($n++ < 2) throw new \Exception; } catch (\Exception) { goto again; }
    foreach ([1, 2, 3] as $one):
        switch ($one) {
            case 1: try { intdiv(1, 0); } catch (\Error) { continue 2; }
            default: $n += $one;
        }
    endforeach;
    do $n++;
    while ($n < 12);
    if ($n) if (!$n) return 'inner';
    else return $n;
}
function changed($given) { $given = 'later'; return func_get_args(); }
function rethrown() { try { size(1); } catch (\TypeError $error) { throw new \Exception('outer', 0, $error); } }
#[\Attribute] class Marked { public function __construct(public bool $is = 1 === 1) {} }
#[Marked(is: 2 === 2)] final readonly class Row { public function __construct(public mixed $id, public Suit $suit = Suit::Hearts) {} public function save() { return 'saved'; } }
function stop(): never { throw new \Exception('never'); }
function compared(Row $row, $other) {
    if ($row->id === $other and $row->suit != 'h') return $row->save(); else if ($row?->id !== 1) { $other = 0; }
    if (!$other || $row->suit == 'h') { return match (true) { $row->id === 1 => 'one', default => null }; }
    $row->save();
    return [$row->id === '1', -$row->id === -1, $row->id === $other ? 1 : 0, $other === $row->id + 0, error_log(...) instanceof \Closure];
}
function redirect() { echo "sent\n"; return new Row(0); }
function answered() { if (true) redirect()->save(); else redirect(); try { stop(); } catch (\Exception) { redirect(); } }
answered();
set_error_handler(fn ($level, $message) => print $message);
echo array_map(fn ($row) => $row['user_name'] ?? 'anon', [['userName' => 'a']])[0];
[$rows, $at] = [[new Row(1)], 0];
echo json_encode([$at === $rows[$at++]->id, $rows[0]->id == 'ab'[$at++], $at]);
try { assert($rows[0]->id === 2); } catch (\AssertionError $error) { echo $error->getMessage(); }
echo $unset['key'] ?? $_GET['key'] ?? 'none', $all['key'] ?? redirect()->gone ?? 1 + 1;
echo json_encode([compared(new Row(1), 1), compared(new Row(1), '1'), compared(new Row(2), 3), compared(new Row(1), 0)]);
$all = [1];
$held = &first($all);
$held = 5;
echo json_encode([$all, iterator_to_array(numbers(), false), counted(), counted(), overruled(), jumps(0), changed(1)]), "\n";
foreach (numbers() as $one) if ($one === 2) break;
nothing(true); nothing(false);
scoped();
try { rethrown(); } catch (\Exception $error) { echo $error->getLine(), ' ', $error->getPrevious()->getLine(), ' ', count($error->getTrace()) > 0, "\n"; }
$client = new Client(n: 2);
echo <<<TEXT
  {$client->get()->n} function catch return
  TEXT, match (true) { default => Suit::WILD->class() }, __LINE__, (fn () => $client->get(...))()()->n;
`;

const ODD_VIEW = `
<?php $rows = [1, 2] ?>
<?php foreach ($rows as $row): ?>
  <li><?= $row ?></li>
<?php endforeach ?>
<?php switch ($row): ?>
<?php case 2: ?>two<?php endswitch; // the end`;

async function rewrite(php: string, folder: string) {
  const out = makeProject();
  const command = [php, '-d', 'memory_limit=-1', path.join(import.meta.dirname, 'rewrite.php'), SCRIPTS, out, folder];
  return { ...JSON.parse(await run(out, command)), out, files: readdirSync(out) };
}

test.each([
  ['php', ODD_CODE, 'closed'],
  ['php', ODD_VIEW, '<li>2</li>'],
  [PHP_85, ODD_CODE, 'closed'],
  [
    PHP_85,
    `<?php
class Tea {
    const BREW = static function (int $n) { return $n + 1; };
    public private(set) string $name = 'a' {
        get { try { return intdiv(1, 0); } catch (Error) { return $this->name; } }
        set(string $given) => strtoupper($given);
    }
}
echo new Tea()->name |> strtoupper(...), (Tea::BREW)(1);`,
    'A2',
  ],
])('%s prints the same for rewritten code (%#)', async (php, code, part) => {
  const folder = makeProject({ 'odd.php': code });
  const printed = await run(folder, [php, '-d', 'zend.assertions=1', 'odd.php']);
  expect(printed).toContain(part);
  const { faults, out, files } = await rewrite(php, folder);
  expect([faults, files.length]).toEqual([[], 2]);
  const probed = [php, '-d', 'zend.assertions=1', '-d', `auto_prepend_file=${SCRIPTS}/probe.php`];
  for (const file of files) expect(await run(out, [...probed, file]), file).toBe(printed);
});

test("Laravel's database layer still compiles, with every line where it was", async () => {
  const folder = path.join(await laravelApp(), 'vendor/laravel/framework/src/Illuminate/Database');
  const { count, faults, out, files } = await rewrite(PHP_85, folder);
  expect(count).toBeGreaterThan(200);
  expect(faults).toEqual([]);
  // From 8.3, one run checks many files.
  await run(out, [PHP_85, '-l', ...files]);
});
