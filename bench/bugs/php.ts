import { codeigniterApp, laravelApp } from '../../test/support/php-apps.ts';
import type { BuggyApp } from './bug.ts';

const [controller, view] = ['app/Http/Controllers/ReportController.php', 'resources/views/report.blade.php'];

const LARAVEL_FILES = {
  'routes/web.php': String.raw`<?php

use App\Http\Controllers\ReportController;
use Illuminate\Support\Facades\Route;

Route::view('/', 'home');
Route::view('/report', 'report', ['rows' => []]);
Route::get('/owner', [ReportController::class, 'owner']);
Route::get('/totals', [ReportController::class, 'totals']);
`,
  [controller]: String.raw`<?php

namespace App\Http\Controllers;

use App\Models\User;
use Illuminate\Support\Facades\DB;

class ReportController extends Controller
{
    public function owner()
    {
        return User::find(404)->name;
    }

    public function totals()
    {
        return DB::table('invoices')->sum('total');
    }
}
`,
  'resources/views/home.blade.php': `<button onclick="fetch('/totals', { headers: { accept: 'application/json' } })">Totals</button>`,
  [view]: `{{-- The monthly report --}}
<h1>Report</h1>
@if (count($rows) === 0)
    <p>Nothing since {{ $lastMonth }}</p>
@endif
`,
};

export const laravel: BuggyApp = {
  name: 'Laravel',
  base: () => laravelApp(),
  files: () => LARAVEL_FILES,
  bugs: [
    { title: 'controller', page: '/owner', trigger: 'load', file: controller, code: 'find(404)' },
    { title: 'Blade view', page: '/report', trigger: 'load', file: view, code: '$lastMonth' },
    { title: 'query behind fetch', page: '/', trigger: { click: 'Totals' }, file: controller, code: 'invoices' },
  ],
};

const stock = 'app/Controllers/Stock.php';

const CODEIGNITER_FILES = {
  'app/Config/Routes.php': `<?php\n\n$routes->get('/', 'Home::index');\n$routes->get('stock', 'Stock::index');\n`,
  [stock]: String.raw`<?php

namespace App\Controllers;

class Stock extends BaseController
{
    public function index(): string
    {
        $shelves = [];

        return (string) intdiv(120, count($shelves));
    }
}
`,
};

export const codeigniter: BuggyApp = {
  name: 'CodeIgniter',
  base: () => codeigniterApp(),
  files: () => CODEIGNITER_FILES,
  bugs: [{ title: 'controller', page: '/stock', trigger: 'load', file: stock, code: 'intdiv' }],
};
