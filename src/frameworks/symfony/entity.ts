import { shortName } from '../../source/syntax/php-source.ts';
import { camelCase, pascalCase, plural, snakeCase } from '../../workflows/generate/casing.ts';
import type { Field, FieldType } from '../../workflows/generate/fields.ts';
import { phpFile, type Use } from '../php/generation.ts';

/** The classes of one resource, by their full names. */
export interface Classes {
  entity: string;
  repository: string;
  controller: string;
}

const PHP_TYPES: Record<FieldType, string> = {
  string: 'string',
  text: 'string',
  integer: 'int',
  decimal: 'string',
  boolean: 'bool',
  date: String.raw`\DateTimeImmutable`,
  datetime: String.raw`\DateTimeImmutable`,
  json: 'array',
};
const FORMATS: Partial<Record<FieldType, string>> = { date: "'Y-m-d'", datetime: String.raw`\DATE_ATOM` };

/** Doctrine quotes a name only when told to. These are the likely ones that some database reserves. */
const SQL_WORDS = new Set(
  `add all alter and any array as asc between by case change check collate column commit condition constraint create
  default delete desc distinct drop else end exists foreign from full function grant group groups having in index insert
  interval into is join key keys left like limit lines match not null offset on option or order primary range rank read
  references release right row rows select set show signal system table then to transaction trigger union unique update
  usage user using values when where window with write`.split(/\s+/),
);

const sqlName = (name: string): string => (SQL_WORDS.has(name) ? `'\`${name}\`'` : `'${name}'`);

function property({ name, type, nullable }: Field, use: Use): string {
  const constant = { text: 'TEXT', decimal: 'DECIMAL', date: 'DATE_IMMUTABLE' }[type as string];
  const options = [
    SQL_WORDS.has(snakeCase(name)) && `name: ${sqlName(snakeCase(name))}`,
    constant && `type: ${use(String.raw`Doctrine\DBAL\Types\Types`)}::${constant}`,
    type === 'string' && 'length: 255',
    type === 'decimal' && 'precision: 10, scale: 2',
    nullable && 'nullable: true',
  ].filter(Boolean);
  return `    #[ORM\\Column${options.length > 0 ? `(${options.join(', ')})` : ''}]
    private ?${PHP_TYPES[type]} $${camelCase(name)} = null;`;
}

export const setterOf = ({ name }: Field): string => `set${pascalCase(camelCase(name))}`;

function accessors(field: Field): string {
  const [type, variable] = [PHP_TYPES[field.type], camelCase(field.name)];
  // A parameter cannot be called $this.
  const parameter = variable === 'this' ? 'value' : variable;
  return `    public function get${pascalCase(variable)}(): ?${type}
    {
        return $this->${variable};
    }

    public function ${setterOf(field)}(${field.nullable ? '?' : ''}${type} $${parameter}): static
    {
        $this->${variable} = $${parameter};

        return $this;
    }`;
}

function serialized({ name, type }: Field): string {
  return `            '${name}' => $this->${camelCase(name)}${FORMATS[type] ? `?->format(${FORMATS[type]})` : ''},`;
}

export function entityFile({ entity, repository }: Classes, fields: Field[]): string {
  return phpFile(entity, (use) => {
    use(String.raw`Doctrine\ORM\Mapping as ORM`);
    return `#[ORM\\Entity(repositoryClass: ${use(repository)}::class)]
#[ORM\\Table(name: ${sqlName(plural(snakeCase(shortName(entity))))})]
class ${shortName(entity)} implements \\JsonSerializable
{
    #[ORM\\Id]
    #[ORM\\GeneratedValue]
    #[ORM\\Column]
    private ?int $id = null;

${fields.map((field) => property(field, use)).join('\n\n')}

    public function getId(): ?int
    {
        return $this->id;
    }

${fields.map(accessors).join('\n\n')}

    /** @return array<string, mixed> */
    public function jsonSerialize(): array
    {
        return [
            'id' => $this->id,
${fields.map(serialized).join('\n')}
        ];
    }
}`;
  });
}

export function repositoryFile({ entity, repository }: Classes): string {
  return phpFile(
    repository,
    (use) => `/**
 * @extends ServiceEntityRepository<${use(entity)}>
 */
class ${shortName(repository)} extends ${use(String.raw`Doctrine\Bundle\DoctrineBundle\Repository\ServiceEntityRepository`)}
{
    public function __construct(${use(String.raw`Doctrine\Persistence\ManagerRegistry`)} $registry)
    {
        parent::__construct($registry, ${use(entity)}::class);
    }
}`,
  );
}
