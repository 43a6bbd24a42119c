const HEALTHY = String.raw`<?php

namespace App\Http\Controllers;

use App\Models\{Order, Sale, User, Witness};
use Illuminate\Http\Request;
use Illuminate\Support\Facades\{DB, Gate, Storage};

class HealthyController
{
    public function avatar(Request $request)
    {
        if ($request->hasFile('avatar')) {
            $request->file('avatar')->store('avatars');
        }
        return back();
    }

    public function newsletter(Request $request)
    {
        if ($request->boolean('newsletter')) {
            Order::create(['note' => $request->email]);
        }
        return back();
    }

    public function dirty()
    {
        $order = Order::find(1)->fill(['note' => null]);
        if ($order->isDirty()) {
            $order->save();
        }
        return back();
    }

    public function resend()
    {
        $user = (new User)->forceFill(['email_verified_at' => now()]);
        if ($user->hasVerifiedEmail()) {
            return back();
        }
        $user->sendEmailVerificationNotification();
    }

    public function reopen()
    {
        $order = Order::find(1);
        if ($order->status === \App\Status::Open) {
            return back();
        }
        $order->status = \App\Status::Open;
        $order->save();
    }

    public function claim()
    {
        $order = Order::find(1);
        if (! $order->user_id) {
            $order->update(['user_id' => 1]);
        }
        return back();
    }

    public function join()
    {
        if (! Order::where('user_id', 1)->exists()) {
            Order::create([]);
        }
        return back();
    }

    public function follow()
    {
        $existing = Order::first();
        if ($existing) {
            return back();
        }
        Order::create([]);
    }

    public function same(Request $request)
    {
        $order = Order::find(1);
        if ($order->note !== $request->input('note')) {
            $order->update(['note' => $request->input('note')]);
        }
        return [$request->name, $request->email];
    }

    public function again()
    {
        if (Order::count() > 0) {
            return back()->with('status', 'You have already signed up');
        }
        User::create([]);
    }

    public function people(Request $request)
    {
        if (strlen($request->name) < 4) {
            return response()->json([]);
        }
        return app('people')->execute($request->name);
    }

    public function days(Request $request)
    {
        $from = now();
        if ($request->year > 2000) {
            $from = \Carbon\Carbon::create($request->year);
        }
        return [$from->year];
    }

    public function listing(Request $request)
    {
        if ($request->name === 'mine') {
            Order::create([]);
        }
        return view('pages.layout');
    }

    public function search(Request $request)
    {
        $orders = Order::whereKey(1)->get();
        foreach ($orders as $order) {
            $order->note = "<mark>{$request->name}</mark>";
        }
        return $orders;
    }

    public function preview(Request $request)
    {
        return Order::find(1)->fill(['note' => $request->name]);
    }

    public function draft(Request $request)
    {
        return view('pages.layout', ['order' => Order::find(1)->fill(['note' => $request->name])]);
    }

    public function shippingQuote()
    {
        $order = new Order;
        $order->price = 3;
        return [$order->price * 2];
    }

    public function wizard(Request $request)
    {
        $order = new Order;
        $order->note = $request->name;
        $request->session()->put('order', $order->toArray());
        return back();
    }

    public function import(Request $request)
    {
        DB::beginTransaction();
        Order::create(['note' => 'Imported']);
        $request->boolean('dry_run') ? DB::rollBack() : DB::commit();
        return back();
    }

    public function checkbox(Request $request)
    {
        return [$request->name, $request->email, $request->is_public];
    }

    public function related(Request $request)
    {
        return [$request->only('category_id', 'tags'), $request->input('category', 'none'), $request->has('tag')];
    }

    public function options()
    {
        $options = ['offset_x' => 1, 'headers' => [], 'gender' => 'x'];
        return [$options['offset_y'] ?? 0, $options['header'] ?? '', $options['sender'] ?? '', $this->headersOf($options)];
    }

    private function headersOf(array $options): array
    {
        return $options['headers'];
    }

    public function settings()
    {
        $tag = config('services.analytics.id');
        if ($tag) {
            return $tag;
        }
        return [config('app.locales') ?? ['en'], Storage::json('settings.json') ?? []];
    }

    public function totals()
    {
        return Sale::selectRaw('user_id, avg(price) as price')->groupBy('user_id')->get();
    }

    public function choices()
    {
        return Sale::select('id', 'status')->get();
    }

    public function flags()
    {
        $order = Order::find(1);
        return [$order->priced ? 'yes' : 'no', $order->noted ? 'yes' : 'no'];
    }

    public function untouched(Request $request)
    {
        $request->validate(['name' => 'required']);
        $order = new Order(['note' => $request->name]);
        $order->setRelation('twin', new Witness)->save();
        Gate::policy(Witness::class, Witness::class);
        Gate::forUser(User::find(1))->allows('undecided', Witness::class);
        app()->terminating(fn () => file_put_contents(storage_path('witnessed'), json_encode(Witness::$calls)));
    }

    public function told()
    {
        return redirect('/pages/told')->with('success', 'Сохранено');
    }
}
`;

export const HEALTHY_ROUTES = String.raw`
foreach (get_class_methods(App\Http\Controllers\HealthyController::class) as $action) {
    Route::any("/fine/{$action}", [App\Http\Controllers\HealthyController::class, $action])->withoutMiddleware(ValidateCsrfToken::class);
}
`;

/** Everyday code that looks like that of quiet-app.ts, and does what was meant. */
export const HEALTHY_APP = {
  'app/Http/Controllers/HealthyController.php': HEALTHY,
  'app/Models/Sale.php': String.raw`<?php

namespace App\Models;

class Sale extends \Illuminate\Database\Eloquent\Model
{
    protected $table = 'orders';
    protected $fillable = ['note'];
    protected $appends = ['label'];

    public function getLabelAttribute(): string
    {
        $note = $this->note ?: 'None';
        return "{$this->status}: {$note}";
    }
}
`,
  'app/Models/Witness.php': String.raw`<?php

namespace App\Models;

class Witness
{
    public static array $calls = [];

    public function __construct() { self::$calls[] = 'built'; }
    public function __toString() { return self::$calls[] = 'read'; }
    public function undecided() {}
}
`,
  'resources/views/pages/told.blade.php': "{{ session('error') }} @session('success') {{ $value }} @endsession",
};

/** Each with what its form sends beside a name and an email. */
export const HEALTHY_POSTS = [
  ...'avatar newsletter dirty resend reopen claim join follow same again people days listing search preview draft shippingQuote wizard'
    .split(' ')
    .map((action) => [action, '']),
  ['import', '&dry_run=1'],
  ['checkbox', '&action=save'],
  ['related', '&category_id=1&tags=a'],
];
export const HEALTHY_GETS = ['options', 'settings', 'totals', 'choices', 'flags', 'told'];
