import type { Package } from '../../project/package.ts';
import type { Field, FieldType } from '../../workflows/generate/fields.ts';
import { perField, phpFile, type Use } from '../php/generation.ts';
import { appNamespace } from './conventions.ts';
import type { LaravelResource } from './resource.ts';

const RULES: Record<FieldType, string[]> = {
  string: ['string', 'max:255'],
  text: ['string'],
  integer: ['integer', 'between:-2147483648,2147483647'],
  decimal: ['numeric', 'between:-9999999999.99,9999999999.99'],
  boolean: ['boolean'],
  date: ['date'],
  datetime: ['date'],
  json: ['array'],
};

const REQUEST = 'Illuminate\\Http\\Request';

export function extendsController(pkg: Package, use: Use): string {
  const hasBase = pkg.has('app/Http/Controllers/Controller.php');
  return hasBase ? ` extends ${use(`${appNamespace(pkg)}\\Http\\Controllers\\Controller`)}` : '';
}

function ruleLines({ fields, api }: LaravelResource): string {
  return perField(fields, 3, ({ name, type, nullable }: Field) => {
    // A form sends JSON as text.
    const rules = [nullable ? 'nullable' : 'required', ...(type === 'json' && !api ? ['json'] : RULES[type])];
    return `'${name}' => [${rules.map((rule) => `'${rule}'`).join(', ')}],`;
  });
}

function apiActions(resource: LaravelResource, use: Use): string {
  const [model, request, json] = [use(resource.model), use(REQUEST), use('Illuminate\\Http\\JsonResponse')];
  const record = `$${resource.variable}`;
  return `    public function index(): ${json}
    {
        return response()->json(${model}::latest('id')->paginate(50));
    }

    public function store(${request} $request): ${json}
    {
        return response()->json(${model}::create($this->validated($request))->refresh(), 201);
    }

    public function show(${model} ${record}): ${json}
    {
        return response()->json(${record});
    }

    public function update(${request} $request, ${model} ${record}): ${json}
    {
        ${record}->update($this->validated($request, partial: true));

        return response()->json(${record});
    }

    public function destroy(${model} ${record}): ${use('Illuminate\\Http\\Response')}
    {
        ${record}->delete();

        return response()->noContent();
    }

    /**
     * Invalid input gets a 422, also when the client did not ask for JSON.
     *
     * @return array<string, mixed>
     */
    private function validated(${request} $request, bool $partial = false): array
    {
        $rules = [
            ${ruleLines(resource)}
        ];
        $input = $request->all();
        $validator = validator($input, $partial ? array_intersect_key($rules, $input) : $rules);

        if ($validator->fails()) {
            abort(response()->json(['message' => $validator->errors()->first(), 'errors' => $validator->errors()], 422));
        }

        return $validator->validated();
    }`;
}

function pageActions(resource: LaravelResource, use: Use): string {
  const { slug, variable, fields } = resource;
  const [model, request] = [use(resource.model), use(REQUEST)];
  const [view, redirect] = [use('Illuminate\\Contracts\\View\\View'), use('Illuminate\\Http\\RedirectResponse')];
  const record = `$${variable}`;
  const decoding = perField(fields, 2, ({ name, type }) =>
    type === 'json' ? `$data['${name}'] = json_decode($data['${name}'] ?? 'null', true);` : undefined,
  );
  return `    public function index(): ${view}
    {
        return view('${slug}.index', ['records' => ${model}::latest('id')->simplePaginate(50)]);
    }

    public function create(): ${view}
    {
        return view('${slug}.form', ['record' => new ${model}]);
    }

    public function store(${request} $request): ${redirect}
    {
        return redirect()->route('${slug}.show', ${model}::create($this->validated($request)));
    }

    public function show(${model} ${record}): ${view}
    {
        return view('${slug}.show', ['record' => ${record}]);
    }

    public function edit(${model} ${record}): ${view}
    {
        return view('${slug}.form', ['record' => ${record}]);
    }

    public function update(${request} $request, ${model} ${record}): ${redirect}
    {
        ${record}->update($this->validated($request));

        return redirect()->route('${slug}.show', ${record}, 303);
    }

    public function destroy(${model} ${record}): ${redirect}
    {
        ${record}->delete();

        return redirect()->route('${slug}.index', status: 303);
    }

    /**
     * @return array<string, mixed>
     */
    private function validated(${request} $request): array
    {
        ${decoding ? '$data =' : 'return'} $request->validate([
            ${ruleLines(resource)}
        ]);${decoding && `\n        ${decoding}\n\n        return $data;`}
    }`;
}

export function controllerFile(pkg: Package, className: string, resource: LaravelResource): string {
  return phpFile(className, (use) => {
    const actions = resource.api ? apiActions(resource, use) : pageActions(resource, use);
    return `class ${resource.name}Controller${extendsController(pkg, use)}\n{\n${actions}\n}`;
  });
}
