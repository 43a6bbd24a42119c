export const QUIET = 'app/Http/Controllers/QuietController.php';
export const ORDER = 'app/Models/Order.php';
export const GUARD = 'app/Http/Middleware/Verified.php';
export const PAGES = 'resources/views/pages/';

export const QUIET_ROUTES = String.raw`
Route::withoutMiddleware(ValidateCsrfToken::class)->group(function () {
    foreach (get_class_methods(App\Http\Controllers\QuietController::class) as $action) {
        Route::any("/quiet/{$action}", [App\Http\Controllers\QuietController::class, $action]);
    }
    Route::any('/verified', fn () => 'in')->middleware(App\Http\Middleware\Verified::class);
});
Route::get('/pages/{name}', function (string $name) {
    Auth::setUser(User::first());
    return view("pages.{$name}", ['order' => App\Models\Order::find(1)]);
});
`;

export const QUIET_SQL = [
  'CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id INTEGER, status TEXT, note TEXT, price REAL)',
  "INSERT INTO orders VALUES (1, 1, 'open', NULL, 4), (2, 1, 'open', NULL, 4.5)",
];

const page = (content: string) => `@extends('pages.layout')\n@section('content')\n${content}\n@endsection\n`;

/** Everyday code that does less than was meant, and throws nothing. */
export const QUIET_APP = {
  'app/Status.php': "<?php\n\nnamespace App;\n\nenum Status: string { case Open = 'open'; }\n",
  [ORDER]: String.raw`<?php

namespace App\Models;

class Order extends \Illuminate\Database\Eloquent\Model
{
    public $timestamps = false;
    protected $fillable = ['note'];
    protected $casts = ['status' => \App\Status::class, 'price' => 'integer'];

    protected static function booted(): void
    {
        static::deleting(function () {
            return false;
        });
    }

    public function buyer() { return $this->belongsTo(User::class); }
    public function user() { return $this->belongsTo(User::class); }
}
`,
  [GUARD]: String.raw`<?php

namespace App\Http\Middleware;

class Verified
{
    public function handle($request, $next)
    {
        if (! $request->verified) {
            return redirect('/');
        }
        if ($request->verified !== 'admin') {
            return response('Sorry', 403);
        }
        return $next($request);
    }
}
`,
  [`${PAGES}layout.blade.php`]:
    "<html>{{ session('status') }}{{ session('error') }} @yield('content') @yield('aside') @stack('scripts')</html>",
  [`${PAGES}section.blade.php`]: "@extends('pages.layout')\n@section('body')\nHello\n@endsection\n",
  [`${PAGES}push.blade.php`]: page("@push('script') x @endpush"),
  [`${PAGES}enum.blade.php`]: page("@if ($order->status == 'open') Pay @endif"),
  [`${PAGES}ability.blade.php`]: page("@can('veiw', $order) Open @endcan"),
  [`${PAGES}text.blade.php`]: page("{{ __('auth.faild') }}"),
  [`${PAGES}healthy.blade.php`]: `${page(`{{ __('example.com') }} {{ __('auth.failed') }} {{ config('shop.size', 5) }} {{ $order->badge ?? '' }}
{{-- @push('gone') --}} @push('scripts') x @endpush
@if ($order->user_id === '1' || $order->user_id === 1) Mine @endif
@can('update', $order->user) Edit @endcan`)}@section('sidebar')\nUnused\n@endsection\n`,
  [QUIET]: String.raw`<?php

namespace App\Http\Controllers;

use App\Models\{Order, User};
use Illuminate\Http\Request;
use Illuminate\Support\Facades\{Auth, DB, Gate, Http, Log, Storage, Validator};

class QuietController
{
    public function early()
    {
        $order = Order::find(1);
        if (! $order->note) {
            return back()->with('error', 'Not yet')->withInput();
        }
        $order->update(['note' => 'Shipped']);
    }

    public function skipped(Request $request)
    {
        if ($request->isMethod('put')) Order::find(1)->save();
    }

    public function denied()
    {
        if (Gate::denies('update', new User)) {
            return back();
        }
    }

    public function unsure()
    {
        if (Validator::make([], ['title' => 'required'])->fails()) {
            return back();
        }
    }

    public function login()
    {
        Auth::attempt(['email' => 'nobody@example.test', 'password' => 'x']);
    }

    public function cancelled()
    {
        Order::find(1)->delete();
    }

    public function undone()
    {
        DB::beginTransaction();
        Order::find(1)->update(['note' => 'Undone']);
        DB::rollBack();
    }

    public function absent()
    {
        Order::find(404)?->delete();
    }

    public function field(Request $request)
    {
        return [$request->name, $request->input('emial')];
    }

    public function renamed(Request $request)
    {
        return [$request->name, $request->address];
    }

    public function upload(Request $request)
    {
        return [$request->hasFile('photo')];
    }

    public function forked(Request $request)
    {
        if (! Order::find(1)->note) {
            if ($request->name) {
                return ['Not yet'];
            }
            return back();
        }
        Order::create([]);
    }

    public function ticked(Request $request)
    {
        if ($request->has('newsletter')) {
            Order::create([]);
        }
    }

    public function inverted()
    {
        $user = User::find(1);
        if (! $user->hasVerifiedEmail()) {
            return back()->with('status', 'Already verified');
        }
        $user->markEmailAsVerified();
    }

    public function dropped()
    {
        to_route('storage.local', 'x')->with('status', 'Saved');
    }

    public function typed(Request $request)
    {
        return [Order::find(1)->user_id === $request->owner];
    }

    public function keyed()
    {
        $input = ['parent_id' => 1, 'data' => 2, 'items' => 3];
        return [$input['date'] ?? 0, $input['item'] ?? $input['items'],
            $input['parentId'] ?? null];
    }

    public function child()
    {
        User::find(1)->hasMany(Order::class)->whereKey(407)->update(['note' => 'Theirs']);
    }

    public function childless()
    {
        User::find(1)->hasMany(Order::class, 'price')->delete();
    }

    public function copied()
    {
        Storage::copy('none.pdf', 'copy.pdf');
    }

    public function related()
    {
        return [Order::find(1)->buyer];
    }

    public function eager()
    {
        return Order::select('id')->with('user')->find(1);
    }

    public function summed()
    {
        return Order::whereKey(1)->get()->sum('total');
    }

    public function owned()
    {
        [$user, $order] = [User::first(), Order::find(1)];
        return $user->id === $order->owner_id ? 'mine' : 'theirs';
    }

    public function cut()
    {
        return Order::find(2)->price;
    }

    public function setting()
    {
        return [config('app.nmae')];
    }

    public function rate()
    {
        Http::fake(['*' => Http::response(['history' => range(1, 1000), 'data' => ['rate' => 2]])]);
        return [Http::get('http://127.0.0.1/rates')->json('rate')];
    }

    public function quoted(Request $request)
    {
        try {
            Order::whereKey(404)->firstOrFail(); // quoted
        } catch (\Throwable $error) {
            return response()->json(['problem' => $error->getMessage()], $request->integer('status'));
        }
    }

    public function branched()
    {
        foreach ([4, 5] as $fee) {
            $discount = 0;
        }
        return $discount > 0
            ? [$fee - $discount]
            : [$fee];
    }

    public function asked()
    {
        return [session('nothing'), app()->resolved('session.store')];
    }

    public function lengthy(Request $request)
    {
        if (! $request->lengthy) {
            return [${'1, '.repeat(1500)}];
        }
        Order::find(1)->update(['note' => 'Lengthy']);
    }

    public function flashed()
    {
        return redirect('/pages/healthy')->with('success', 'Stored');
    }

    public function mumbled()
    {
        try {
            Order::findOrFail(405)->save();
        } catch (\Exception) {
            Log::warning('Could not save');
        }
    }

    public function whispered()
    {
        try {
            return Order::find(406)->getKey();
        } catch (\Throwable) {
            $this->log('debug');
        }
    }

    public function shouted()
    {
        try {
            throw new \RuntimeException('No gateway');
        } catch (\RuntimeException) {
            $this->log('error');
        }
    }

    public function cart(Request $request)
    {
        if ($request->user()) {
            Order::find(1)->save();
        }
        session()->put('cart', [1]);
    }

    public function basket()
    {
        session()->push('basket', 1);
        $this->keep(null);
    }

    private function keep(?User $owner): void
    {
        if (! $owner) return;
        $owner->save();
    }

    public function ensured()
    {
        $known = User::find(1);
        if ($known) {
            return $known;
        }
        return User::create([]);
    }

    public function unchanged(Request $request)
    {
        $input = $request->all() + ['summary' => 'Short'];
        $order = Order::find(1)->fill(['note' => null] + array_diff_key($input, ['name' => 1, 'email' => 1]));
        $summary = $input['summary'] ?? '';
        $order->save();
        if ($request->has('notify')) {
            dispatch(fn () => $summary);
        }
    }

    public function searched(Request $request)
    {
        if ($request->name) {
            if (Gate::denies('update', new User)) {
                return [];
            }
        } else {
            Order::find(1)->save();
        }
    }

    private function log(string $level): void
    {
        Log::log($level, 'Went wrong');
    }
}
`,
};
