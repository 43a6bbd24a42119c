import { run } from '../../test/support/app-cache.ts';
import { laravelApp } from '../../test/support/php-apps.ts';
import { LIBRARY_SQL, type QuietApp } from './app.ts';

const controller = (service: string): string => String.raw`<?php

namespace App\Http\Controllers;

use App\Models\Book;
use Illuminate\Http\Request;
use Illuminate\Support\Carbon;
use Illuminate\Support\Facades\{Cache, DB, Gate, Http};

class BookController extends Controller
{
    public function store(Request $request)
    {
        $data = $request->validate([ «Store»
            'title' => 'required',
            'author_id' => 'required|integer', «Store»
        ]);
        Book::create($data);
        return back()->with('status', 'Stored');
    }

    public function subtitle(Request $request)
    {
        Book::findOrFail($request->book)->update(['subtitle' => $request->title]); «Subtitle»
        return back()->with('status', 'Saved');
    }

    public function withdraw(Request $request)
    {
        $book = Book::findOrFail($request->book);
        Gate::authorize('withdraw', $book); «Withdraw»
        return back()->with('status', 'Withdrawn');
    }

    public function publish(Request $request)
    {
        Book::where('id', $request->book)->where('status', 'Draft')->update(['status' => 'published']); «Publish»
        return back()->with('status', 'Published');
    }

    public function schedule(Request $request)
    {
        try {
            $day = Carbon::createFromFormat('Y-m-d', $request->day); «Schedule»
            Cache::put('launch', $day);
        } catch (\Exception $e) { «Schedule»
        }
        return back()->with('status', 'Scheduled');
    }

    public function charge(Request $request)
    {
        Http::post('${service}/charges', ['amount' => 1200]); «Charge»
        return back()->with('status', 'Paid');
    }

    public function preview(Request $request)
    {
        return Book::where('title', $request->book)->firstOrFail(); «Preview»
    }

    public function quote(Request $request)
    {
        return back()->with('status', 'Total '.Book::findOrFail($request->book)->priceWithTax(20));
    }

    public function shelf()
    {
        $books = Book::whereNotNull('author_id')->get(); «/shelf»
        return view('shelf', ['books' => $books]);
    }

    public function books()
    {
        return view('shelf', ['books' => Book::with('author')->whereNotNull('author_id')->get()]);
    }

    public function rename(Request $request)
    {
        Book::findOrFail($request->book)->update($request->validate(['title' => 'required|max:80']));
        return back()->with('status', 'Renamed');
    }

    public function ensure(Request $request)
    {
        return back()->with('status', 'Book '.Book::firstOrCreate(['title' => 'Emma'])->id);
    }

    public function rates()
    {
        return back()->with('status', Cache::remember('eur', 60, fn () => Http::get('${service}/rates')->json('eur')));
    }

    public function read(Request $request)
    {
        Gate::authorize('view', Book::findOrFail($request->book));
        return back()->with('status', 'Allowed');
    }

    public function replace()
    {
        DB::transaction(fn () => Book::create(['title' => 'Proof'])->delete());
        return back()->with('status', 'Replaced');
    }

    public function guess(Request $request)
    {
        try {
            $tags = json_decode($request->title, flags: JSON_THROW_ON_ERROR);
        } catch (\JsonException) {
            $tags = explode(',', $request->title);
        }
        return back()->with('status', count($tags).' tags');
    }
}
`;

const BOOK = String.raw`<?php

namespace App\Models;

class Book extends \Illuminate\Database\Eloquent\Model
{
    public $timestamps = false;

    protected $fillable = ['title', 'author_id']; «Subtitle»

    public function author()
    {
        return $this->belongsTo(Author::class);
    }

    public function priceWithTax(int $percent): int
    {
        return $this->price * (1 + intdiv($percent, 100)); «Quote»
    }
}
`;

const POLICY = String.raw`<?php

namespace App\Policies;

use App\Models\{Book, User};

class BookPolicy
{
    public function view(?User $user, Book $book): bool
    {
        return true;
    }

    public function withdraw(?User $user, Book $book): bool «Withdraw»
    {
        return $book->author_id === request('author'); «Withdraw»
    }
}
`;

const POSTS = 'store subtitle withdraw publish schedule charge preview quote rename ensure rates read replace guess';

const ROUTES = String.raw`<?php

use App\Http\Controllers\BookController;
use Illuminate\Support\Facades\Route;

Route::view('/', 'home');
Route::redirect('/catalog', '/books');
Route::get('/count', fn () => ['books' => App\Models\Book::count()]);
Route::get('/shelf', [BookController::class, 'shelf']);
Route::get('/books', [BookController::class, 'books']);
Route::post('/subscribe', fn () => back()->with('status', 'Subscribed')); «Subscribe»
${POSTS.replace(/(\w+) ?/g, "Route::post('/$1', [BookController::class, '$1']);\n")}`;

const HOME = `<!doctype html>
<p role="status">{{ session('status') }}</p>
<form method="post">
    @csrf
    <input type="hidden" name="book" value="3">
    <input type="hidden" name="author" value="3"> «Store»
    <input type="hidden" name="day" value="31/01/2027">
    <input type="hidden" name="title" value="Dune">
    @foreach (explode(' ', '${POSTS}') as $action)
        <button formaction="/{{ $action }}">{{ ucfirst($action) }}</button>
    @endforeach
    @can('withdraw', App\\Models\\Book::find(1)) <a href="/shelf">Manage</a> @endcan
</form>
<form method="post" action="/subscribe"><button>Subscribe</button></form> «Subscribe»
`;

export const laravel: QuietApp = {
  name: 'laravel',
  base: () => laravelApp(),
  files: (service) => ({
    'routes/web.php': ROUTES,
    'app/Http/Controllers/BookController.php': controller(service),
    'app/Models/Book.php': BOOK,
    'app/Models/Author.php': `<?php\n\nnamespace App\\Models;\n\nclass Author extends \\Illuminate\\Database\\Eloquent\\Model {}\n`,
    'app/Policies/BookPolicy.php': POLICY,
    'resources/views/home.blade.php': HOME,
    'resources/views/shelf.blade.php': `<!doctype html>
@foreach ($books as $book)
    <p>{{ $book->title }} by {{ $book->author->name }}</p> «/shelf»
@endforeach
`,
  }),
  prepare: (root) =>
    run(root, ['php', '-r', '(new PDO("sqlite:database/database.sqlite"))->exec($argv[1]);', LIBRARY_SQL]),
  bugs: [
    { action: 'Store', title: 'validation sends the form back' },
    { action: 'Subtitle', title: 'attribute not fillable' },
    { action: 'Withdraw', title: 'policy compares a number with text' },
    { action: 'Subscribe', title: 'form without `@csrf`', says: /csrf/i },
    { action: 'Preview', title: 'model not found' },
    { action: 'Publish', title: 'UPDATE matches no row' },
    { action: '/shelf', title: 'N+1 in Blade' },
    { action: 'Schedule', title: 'empty catch' },
    { action: 'Charge', title: 'outgoing 402, unchecked' },
    { action: 'Quote', title: 'wrong total', trace: true },
  ],
  healthy: ['/', '/books', '/catalog', '/count', 'Rename', 'Ensure', 'Rates', 'Read', 'Replace'],
  deliberate: ['Guess'],
};
