import { HEALTHY_APP, HEALTHY_ROUTES } from './healthy-app.ts';
import { QUIET_APP, QUIET_ROUTES } from './quiet-app.ts';

export const ROUTES = 'routes/web.php';
export const CONTROLLER = 'app/Http/Controllers/ShopController.php';
export const REQUEST = 'app/Http/Requests/SignUp.php';
export const POLICY = 'app/Policies/UserPolicy.php';
export const EDITS = 'app/Http/Controllers/EditController.php';
export const LIST = 'resources/views/list.blade.php';
export const CARD = 'resources/views/card.blade.php';

export const APP = {
  ...QUIET_APP,
  ...HEALTHY_APP,
  [ROUTES]: String.raw`<?php

use App\Http\Controllers\{EditController, ShopController};
use App\Models\User;
use Illuminate\Foundation\Http\Middleware\ValidateCsrfToken;
use Illuminate\Support\Facades\Route;

Route::get('/', fn () => '<h1>Shop</h1><form method="post" action="/guarded"><button>Send</button></form>');
Route::get('/fail', fn () => throw new RuntimeException("order {$_GET['n']} failed"));
Route::get('/users/{user}', fn (User $user) => $user);
Route::post('/guarded', fn () => 'passed');
Route::get('/in-route', function () {
    try {
        return intdiv(1, 0);
    } catch (Throwable) {
        return 'nothing';
    }
});
foreach (get_class_methods(ShopController::class) as $action) {
    Route::get("/{$action}", [ShopController::class, $action]);
}
foreach (get_class_methods(EditController::class) as $action) {
    Route::any("/edit/{$action}", [EditController::class, $action])->withoutMiddleware(ValidateCsrfToken::class);
}
Route::get('/members/{id}', fn (User $member) => $member);
Route::get('/lookup/{id}', fn (User $users, $key) => $users->find($key)->name);
${QUIET_ROUTES}${HEALTHY_ROUTES}`,
  [EDITS]: String.raw`<?php

namespace App\Http\Controllers;

use App\Models\User;
use Illuminate\Http\Request;
use Illuminate\Support\Facades\DB;

class EditController
{
    public function healthy(Request $request)
    {
        $user = DB::transaction(fn () => User::create(['name' => 'Eve', 'email' => uniqid(), 'password' => 'x']))->fresh();
        $user->fill($request->validate(['name' => 'required']));
        $user->email = $request->email;
        $user->save();
        $user->badge = $user->nickname ?? ($user->is_featured ? 'star' : 'none');
        User::whereRaw('name in ("Eve", "Zoe")')->orderBy('name')->get(['id', 'name']);
        User::select('name as label')->orderBy('label')->get();
        dispatch(fn () => null);
        return $user->only('name', 'badge');
    }

    public function misspelt()
    {
        return ['to' => User::first()->emial];
    }

    public function unselected()
    {
        return ['to' => User::first(['id'])->email ?: 'nobody'];
    }

    public function forgotten()
    {
        $user = User::first();
        $user->name = 'Forgotten';
        return back();
    }

    public function unruled(Request $request)
    {
        User::first()->update($request->validate(['name' => 'max:80']));
        return 'Saved';
    }

    public function column()
    {
        return User::where('nmae', 'Ann')->get();
    }

    public function uncommitted()
    {
        DB::beginTransaction();
        User::first()->update(['name' => 'Lost']);
        return 'Saved';
    }

    public function invited(Request $request)
    {
        User::create($request->validate(['name' => 'filled'])); // has no email
        return redirect('/');
    }

    public function sentBack()
    {
        return redirect('/')->withErrors(['code' => 'That code has expired.']);
    }
}
`,
  [REQUEST]: String.raw`<?php

namespace App\Http\Requests;

class SignUp extends \Illuminate\Foundation\Http\FormRequest
{
    public function rules(): array
    {
        return [
            'name' => 'nullable',
            'email' => 'required',
        ];
    }
}
`,
  [POLICY]: String.raw`<?php

namespace App\Policies;

use App\Models\User;

class UserPolicy
{
    public function update(?User $user, User $other): bool
    {
        return false;
    }
}
`,
  [LIST]: `
<h1>Users</h1>
{{-- one
     by one --}}
@foreach (range(1, $count) as $id)
  <p>{{ App\\Models\\User::find($id)?->name }}</p>
  @can('update', new App\\Models\\User) Edit @endcan
@endforeach
`,
  [CARD]: '<h1>Card</h1>\n@foreach ($owners as $owner)\n  {{ $owner->name }}\n@endforeach\n',
  [CONTROLLER]: String.raw`<?php

namespace App\Http\Controllers;

use App\Http\Requests\SignUp;
use App\Models\User;
use Illuminate\Http\Request;
use Illuminate\Support\Facades\{Cache, DB, Gate, Http, Log, Mail, Validator};

class ShopController
{
    public function healthy()
    {
        $user = User::create(['name' => 'Ann', 'email' => uniqid(), 'password' => 'x', 'password_confirmation' => 'x', '_token' => 't']);
        $user->update(['name' => 'Anna']);
        array_map(fn ($key) => Cache::forget("gone-{$key}") . Cache::get("gone-{$key}"), range(1, 6));
        Validator::make([], ['email' => 'required'])->passes();
        Mail::raw('Hello', fn ($mail) => $mail->to('ann@example.test')->subject('Welcome'));
        try {
            new \DateTime('quotient');
        } catch (\Throwable $error) {
            $this->complain('No quotient');
        }
        $user->delete();
        return view('list', ['count' => 2]);
    }

    public function files()
    {
        $handle = fopen(__FILE__, 'r');
        try { file_get_contents('/no/such/file'); } catch (\Exception $error) {}
        return response()->json([__FILE__, __LINE__, stream_get_meta_data($handle)['wrapper_type'], md5(stream_get_contents($handle)), $error->getMessage(), array_keys(get_defined_vars())]);
    }

    public function missed()
    {
        return User::where('id', 404)->update(['name' => 'Nobody']);
    }

    public function listed()
    {
        return view('list', ['count' => 6]);
    }

    public function unsaved()
    {
        try {
            DB::table('users')->insert(['name' => 'Bo']);
        } catch (\Exception $error) {
        }
        return 'Saved';
    }

    public function validated(Request $request)
    {
        $request->validate(['title' => 'required']);
    }

    public function signUp(SignUp $request)
    {
    }

    public function byHand()
    {
        $validator = Validator::make(['age' => 'old'], ['age' => 'integer']);
        return $validator->fails() ? response()->json([], 400) : 'fine';
    }

    public function denied()
    {
        Gate::authorize('update', new User);
    }

    public function discarded()
    {
        return new User(['name' => 'Cy', 'is_admin' => true]);
    }

    public function rescued()
    {
        return rescue(fn () => intdiv(2, 0), 'none', report: false);
    }

    public function trimmed()
    {
        $draft = new class {
            private $to = null;
            public function __get($name) { exit('a getter ran'); }
            public function send($password) { return $this->to->address . $password . $this->cc; }
        };
        return $draft->send('hunter2-hunter2');
    }

    public function card()
    {
        return view('card', ['owners' => [new User(['name' => 'Di']), null]]);
    }

    public function flood()
    {
        for ($turn = 0; $turn < 500; $turn++) {
            try {
                throw new \LogicException('again');
            } catch (\LogicException) {
            }
        }
    }

    public function call(Request $request)
    {
        return Http::get($request->to)->body();
    }

    public function guzzle(Request $request)
    {
        $client = new \GuzzleHttp\Client(['http_errors' => false]);
        return (string) $client->get($request->to)->getBody();
    }

    public function total()
    {
        return $this->discounted(40, '2');
    }

    private function discounted(int $price, $level)
    {
        $wanted = 2;
        if ($level !== $wanted)
            return $price;
        return $price / 2;
    }

    private function complain(string $text): void
    {
        Log::warning($text);
    }
}
`,
};
