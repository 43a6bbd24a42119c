import { expect, test } from 'vitest';
import { FileKinds } from '../../../src/core/file-kinds.ts';
import { FRAMEWORKS } from '../../../src/frameworks/index.ts';
import { conductOfHandler } from '../../../src/workflows/route-check/evidence/handler-code.ts';

const method = (body: string) => `public function create(Post $post): View
{
    ${body}
}

public function destroy(Post $post)
{
    $post->delete();
}`;

test.each([
  ['shows', 'php', method(`$this->authorize('update', $post);\n    return view('posts.delete', compact('post'));`)],
  [
    'shows',
    'php',
    method(`// $post->delete();\n    $all = Post::query()\n  ->latest()\n  ->get();\nreturn view('a');`),
  ],
  ['shows', 'php', `Route::view('/about', 'about');\nRoute::get('/x', fn () => Cache::flush());`],
  ['shows', 'php', `Route::get('/', function () {\n    return view('welcome');\n});\nUser::truncate();`],
  [
    'shows',
    'php',
    method(
      `if ($form->isSubmitted() && $form->isValid()) {\n        $em->flush();\n    }\n    return $this->render('a');`,
    ),
  ],
  [
    'shows',
    'php',
    method(`if (! $this->request->is('post')) {\n        return view('a');\n    }\n    $model->save($data);`),
  ],
  [
    'changes',
    'php',
    method(`if ($post->draft) {\n        $post->update(['seen' => true]);\n    }\n    return view('a');`),
  ],
  ['changes', 'php', method(`DB::statement('DELETE FROM posts');\n    return view('a');`)],
  ['changes', 'php', method(`$this->service->frob($post);\n    return back();`)],
  ['changes', 'php', `Route::get('/x', fn () => Cache::flush());`],
  ['unclear', 'php', method(`$post->frob();\n    return view('a');`)],
  ['unclear', 'php', method(`return $this->service->frob($post);`)],
  [
    'shows',
    'py',
    `@login_required\ndef edit(request):\n    if request.method == "POST":\n        form.save()\n        return redirect("a")\n    return render(request, "a.html")\n\ndef b(request):\n    x.delete()`,
  ],
  ['shows', 'py', `class Edit(UpdateView):\n    model = Post\n\n    def form_valid(self, form):\n        form.save()`],
  [
    'changes',
    'py',
    `def seen(request, pk):\n    Note.objects.filter(pk=pk).update(seen=True)\n    return render(request, "a.html")`,
  ],
  [
    'shows',
    'rb',
    `  def index\n    @posts = Post.order(:created_at).all\n  end\n\n  def destroy\n    @post.destroy\n  end`,
  ],
  ['changes', 'rb', `  def show\n    @post.frob!\n  end`],
  ['changes', 'rb', `  def show\n    @post.destroy\n  end`],
  ['changes', 'rb', `  def show\n    @post.frob\n    redirect_to @post\n  end`],
  ['shows', 'js', `app.get('/', (req, res) => res.send('<h1>Home</h1>'));\napp.get('/x', () => db.drop());`],
  ['changes', 'js', `app.get('/x', (req, res) => {\n  todo.done = !todo.done\n  res.redirect('/')\n})`],
  ['unclear', 'js', `app.get('/x', controller.frob);`],
])('%s: %s %j', (conduct, extension, code) => {
  expect(conductOfHandler(`handler.${extension}`, code, 1, new FileKinds(FRAMEWORKS))).toBe(conduct);
});
