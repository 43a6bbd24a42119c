import { shortName } from '../../source/syntax/php-source.ts';
import { kebabCase, plural, snakeCase } from '../../workflows/generate/casing.ts';
import type { Field, FieldType } from '../../workflows/generate/fields.ts';
import { phpFile } from '../php/generation.ts';
import { setterOf, type Classes } from './entity.ts';

interface Rule {
  /** PHP, with `$value` for what was sent. */
  test: string;
  wanted: string;
  convert?: string;
}

const date = (wanted: string): Rule => ({
  test: 'self::isDate($value)',
  wanted,
  convert: String.raw`new \DateTimeImmutable($value)`,
});

// Written out, because a new Symfony app has neither the Validator nor the Serializer.
const RULES: Record<FieldType, Rule> = {
  string: { test: String.raw`\is_string($value) && mb_strlen($value) <= 255`, wanted: 'text of up to 255 characters' },
  text: { test: String.raw`\is_string($value)`, wanted: 'text' },
  integer: { test: String.raw`\is_int($value)`, wanted: 'an integer' },
  decimal: { test: 'is_numeric($value)', wanted: 'a number', convert: '(string) $value' },
  boolean: { test: String.raw`\is_bool($value)`, wanted: 'true or false' },
  date: date('a date such as 2030-01-31'),
  datetime: date('a time such as 2030-01-31T12:00:00Z'),
  json: { test: String.raw`\is_array($value)`, wanted: 'an object or a list' },
};

const IS_DATE = String.raw`

    private static function isDate(mixed $value): bool
    {
        return \is_string($value) && preg_match('/^\d{4}-\d\d-\d\d/', $value) && date_create($value) && !date_get_last_errors();
    }`;

const withValue = (code: string, { name }: Field): string => code.replaceAll('$value', () => `$data['${name}']`);

function check(field: Field): string {
  const { test, wanted } = RULES[field.type];
  const condition = field.nullable ? `null === $value || ${test.includes('&&') ? `(${test})` : test}` : test;
  return `            '${field.name}' => ${withValue(condition, field)} ? null : 'Must be ${wanted}.',`;
}

function assignment(field: Field): string {
  const { convert } = RULES[field.type];
  const value = convert && field.nullable ? `null === $value ? null : ${convert}` : (convert ?? '$value');
  return `        $record->${setterOf(field)}(${withValue(value, field)});`;
}

export function pathOf({ entity }: Classes): string {
  return `/${kebabCase(plural(snakeCase(shortName(entity))))}`;
}

export function controllerFile(classes: Classes, fields: Field[]): string {
  return phpFile(classes.controller, (use) => {
    const [Route, Request, Json] = [
      String.raw`Routing\Attribute\Route`,
      String.raw`HttpFoundation\Request`,
      String.raw`HttpFoundation\JsonResponse`,
    ].map((name) => use(`Symfony\\Component\\${name}`));
    const Controller = use(String.raw`Symfony\Bundle\FrameworkBundle\Controller\AbstractController`);
    const Entity = use(classes.entity);
    const route = (path: string, name: string, ...methods: string[]): string =>
      `#[${Route}('${path}', name: '${name}', methods: [${methods.map((method) => `'${method}'`).join(', ')}])]`;
    const item = String.raw`/{id<\d+>}`;
    return `#[${Route}('${pathOf(classes)}', name: 'app_${snakeCase(shortName(classes.entity))}_', format: 'json')]
final class ${shortName(classes.controller)} extends ${Controller}
{
    public function __construct(private readonly ${use(String.raw`Doctrine\ORM\EntityManagerInterface`)} $entityManager)
    {
    }

    ${route('', 'index', 'GET')}
    public function index(${use(classes.repository)} $repository): ${Json}
    {
        return new ${Json}($repository->findBy([], ['id' => 'ASC']));
    }

    ${route(item, 'show', 'GET')}
    public function show(${Entity} $record): ${Json}
    {
        return new ${Json}($record);
    }

    ${route('', 'create', 'POST')}
    public function create(${Request} $request): ${Json}
    {
        return $this->save($request, new ${Entity}(), ${Json}::HTTP_CREATED);
    }

    ${route(item, 'update', 'PUT', 'PATCH')}
    public function update(${Request} $request, ${Entity} $record): ${Json}
    {
        return $this->save($request, $record, ${Json}::HTTP_OK);
    }

    ${route(item, 'delete', 'DELETE')}
    public function delete(${Entity} $record): ${Json}
    {
        $this->entityManager->remove($record);
        $this->entityManager->flush();

        return new ${Json}(null, ${Json}::HTTP_NO_CONTENT);
    }

    private function save(${Request} $request, ${Entity} $record, int $status): ${Json}
    {
        // Another site cannot make a browser send this type, so no CSRF token is needed.
        if ('json' !== $request->getContentTypeFormat()) {
            return new ${Json}(['error' => 'Send application/json.'], ${Json}::HTTP_UNSUPPORTED_MEDIA_TYPE);
        }

        $data = $request->toArray() + $record->jsonSerialize();
        $errors = array_filter([
${fields.map(check).join('\n')}
        ]);
        if ($errors) {
            return new ${Json}(['errors' => $errors], ${Json}::HTTP_UNPROCESSABLE_ENTITY);
        }

${fields.map(assignment).join('\n')}
        $this->entityManager->persist($record);
        $this->entityManager->flush();

        return new ${Json}($record, $status);
    }${fields.some(({ type }) => type === 'date' || type === 'datetime') ? IS_DATE : ''}
}`;
  });
}
