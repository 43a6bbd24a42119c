import type { Field, FieldType } from '../../workflows/generate/fields.ts';
import { perField, phpFile } from '../php/generation.ts';
import type { CodeIgniterResource } from './resource.ts';

// `required` would reject false and an empty array; these two types reject a missing value by themselves.
const RULES: Record<FieldType, string> = {
  string: 'required|string|max_length[255]',
  text: 'required|string',
  integer: 'required|integer|greater_than[-2147483649]|less_than[2147483648]',
  decimal: 'required|numeric|greater_than[-10000000000]|less_than[10000000000]',
  boolean: 'is_bool',
  date: 'required|string|valid_date[Y-m-d]',
  datetime: 'required|string|valid_date[Y-m-d H:i:s]',
  json: 'is_array',
};

function rule({ name, type, nullable }: Field): string {
  return `'${name}' => '${nullable ? `if_exist|${RULES[type].replace('required|', '')}` : RULES[type]}',`;
}

/** Brings the usual spellings of a value to the one that the rules and the model expect. */
function conversion({ name, type }: Field): string | undefined {
  const value = `$input['${name}']`;
  const conversions: Partial<Record<FieldType, string>> = {
    boolean: `if (isset(${value})) {
            ${value} = filter_var(${value}, FILTER_VALIDATE_BOOL, FILTER_NULL_ON_FAILURE) ?? ${value};
        }`,
    datetime: `if (is_string(${value} ?? null) && ($time = strtotime(${value})) !== false) {
            ${value} = date('Y-m-d H:i:s', $time);
        }`,
    decimal: `if (is_numeric(${value} ?? null)) {
            ${value} = (float) ${value};
        }`,
    integer: `if (is_string(${value} ?? null)) {
            ${value} = filter_var(${value}, FILTER_VALIDATE_INT, FILTER_NULL_ON_FAILURE) ?? ${value};
        }`,
  };
  return conversions[type];
}

export function controllerFile(className: string, { name, fields }: CodeIgniterResource): string {
  const conversions = perField(fields, 2, conversion);
  return phpFile(className, (use) => {
    const response = use('CodeIgniter\\HTTP\\ResponseInterface');
    return `class ${name}Controller extends ${use('CodeIgniter\\RESTful\\ResourceController')}
{
    private const RULES = [
        ${perField(fields, 2, rule)}
    ];

    private const MESSAGES = [
        'is_bool' => 'The {field} field must be true or false.',
        'is_array' => 'The {field} field must be an object or an array.',
    ];

    protected $modelName = ${use(`App\\Models\\${name}Model`)}::class;

    protected $format = 'json';

    public function index(): ${response}
    {
        return $this->respond($this->model->orderBy('id', 'DESC')->paginate(50));
    }

    public function show($id = null): ${response}
    {
        $record = $this->model->find($id);

        return $record === null ? $this->failNotFound() : $this->respond($record);
    }

    public function create(): ${response}
    {
        $input = $this->input();
        $errors = $this->errorsIn($input, self::RULES);
        if ($errors !== []) {
            return $this->failValidationErrors($errors);
        }

        return $this->respondCreated($this->model->find($this->model->insert($input)));
    }

    public function update($id = null): ${response}
    {
        if ($this->model->find($id) === null) {
            return $this->failNotFound();
        }
        $input = $this->input();
        $errors = $this->errorsIn($input, array_intersect_key(self::RULES, $input));
        if ($errors !== []) {
            return $this->failValidationErrors($errors);
        }
        $this->model->update($id, $input);

        return $this->respond($this->model->find($id));
    }

    public function delete($id = null): ${response}
    {
        if ($this->model->find($id) === null) {
            return $this->failNotFound();
        }
        $this->model->delete($id);

        return $this->respondDeleted(['id' => (int) $id]);
    }

    /**
     * The known fields of a JSON or form body. Empty text counts as null.
     *
     * @return array<string, mixed>
     */
    private function input(): array
    {
        $body = $this->request->is('json')
            ? json_decode((string) $this->request->getBody(), true)
            : ($this->request->getPost() ?: $this->request->getRawInput());
        $input = array_intersect_key(is_array($body) ? $body : [], self::RULES);
        $input = array_map(static fn ($value) => $value === '' ? null : $value, $input);
${conversions && `\n        ${conversions}\n`}
        return $input;
    }

    /**
     * @param array<string, mixed> $input
     * @param array<string, string> $rules
     *
     * @return array<string, string>
     */
    private function errorsIn(array $input, array $rules): array
    {
        $given = array_filter($input, static fn ($value) => $value !== null);
        $messages = array_fill_keys(array_keys($rules), self::MESSAGES);
        if ($rules !== [] && !$this->validateData($given, $rules, $messages)) {
            return $this->validator->getErrors();
        }

        return $input === [] ? ['body' => 'Send at least one of: ' . implode(', ', array_keys(self::RULES))] : [];
    }
}`;
  });
}
