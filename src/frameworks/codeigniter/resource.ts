import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { pascalCase, plural, snakeCase } from '../../workflows/generate/casing.ts';
import type { Field, FieldType } from '../../workflows/generate/fields.ts';
import { migrationTime, perField, phpFile, type Generation } from '../php/generation.ts';
import { controllerFile } from './resource-controller.ts';
import { addRoutes } from './route-file.ts';

export interface CodeIgniterResource {
  /** `BlogPost` */
  name: string;
  table: string;
  fields: Field[];
}

const COLUMNS: Record<FieldType, { definition: string; cast?: string; sample: string }> = {
  string: { definition: "'type' => 'VARCHAR', 'constraint' => 255", sample: '"Sample {$number}"' },
  text: { definition: "'type' => 'TEXT'", sample: '"Sample text {$number}"' },
  integer: { definition: "'type' => 'INT'", cast: 'int', sample: '$number' },
  decimal: { definition: "'type' => 'DECIMAL', 'constraint' => '12,2'", cast: 'float', sample: '$number + 0.5' },
  boolean: { definition: "'type' => 'TINYINT'", cast: 'int-bool', sample: '$number % 2 === 1' },
  date: { definition: "'type' => 'DATE'", sample: "date('Y-m-d')" },
  datetime: { definition: "'type' => 'DATETIME'", sample: "date('Y-m-d H:i:s')" },
  json: { definition: "'type' => 'TEXT'", cast: 'json-array', sample: "['number' => $number]" },
};

function modelFile({ name, table, fields }: CodeIgniterResource): string {
  const cast = ({ name: column, type, nullable }: Field): string | undefined =>
    COLUMNS[type].cast && `'${column}' => '${nullable ? '?' : ''}${COLUMNS[type].cast}',`;
  return phpFile(
    `App\\Models\\${name}Model`,
    (use) => `class ${name}Model extends ${use('CodeIgniter\\Model')}
{
    protected $table = '${table}';

    protected $useTimestamps = true;

    protected $allowedFields = [
        ${perField(fields, 2, (field) => `'${field.name}',`)}
    ];

    protected array $casts = [
        ${perField([{ name: 'id', type: 'integer' }, ...fields], 2, cast)}
    ];
}`,
  );
}

function migrationFile(className: string, { table, fields }: CodeIgniterResource): string {
  const timestamps = ['created_at', 'updated_at'].map((name): Field => ({ name, type: 'datetime', nullable: true }));
  const column = ({ name, type, nullable = false }: Field): string =>
    `'${name}' => [${COLUMNS[type].definition}, 'null' => ${nullable}],`;
  return phpFile(
    `App\\Database\\Migrations\\${className}`,
    (use) => `class ${className} extends ${use('CodeIgniter\\Database\\Migration')}
{
    public function up(): void
    {
        $this->forge->addField([
            'id' => ['type' => 'INT', 'unsigned' => true, 'auto_increment' => true],
            ${perField([...fields, ...timestamps], 3, column)}
        ]);
        $this->forge->addPrimaryKey('id');
        $this->forge->createTable('${table}');
    }

    public function down(): void
    {
        $this->forge->dropTable('${table}');
    }
}`,
  );
}

function seederFile({ name, fields }: CodeIgniterResource): string {
  return phpFile(
    `App\\Database\\Seeds\\${name}Seeder`,
    (use) => `class ${name}Seeder extends ${use('CodeIgniter\\Database\\Seeder')}
{
    public function run(): void
    {
        $model = new ${use(`App\\Models\\${name}Model`)}($this->db);

        foreach (range(1, 3) as $number) {
            $model->insert([
                ${perField(fields, 4, (field) => `'${field.name}' => ${COLUMNS[field.type].sample},`)}
            ]);
        }
    }
}`,
  );
}

function versionNumber(version: string): string {
  const number = /^v?(\d{1,4})$/i.exec(version)?.[1];
  if (number === undefined)
    throw new ToolError(`${JSON.stringify(clip(version, 40))} is not an API version. Write v1, v2 and so on.`);
  return number;
}

/** Stages everything that a resource needs to answer requests, and gives the path it answers at. */
export async function planCodeIgniterResource(
  generation: Generation,
  { name, fields, version }: { name: string; fields: Field[]; version?: string },
): Promise<{ path: string; notes: string[] }> {
  const table = plural(snakeCase(name));
  const resource = { name, table, fields };
  const number = version === undefined ? undefined : versionNumber(version);
  const controller = [...(number ? ['Api', `V${number}`] : []), `${name}Controller`];
  const path = (number ? `api/v${number}/` : '') + table.replaceAll('_', '-');
  const migrationClass = `Create${pascalCase(table)}Table`;
  const migration =
    generation.fileMatching('app/Database/Migrations', new RegExp(`createTable\\(\\s*['"]${table}['"]`)) ??
    `app/Database/Migrations/${migrationTime().join('-')}_${migrationClass}.php`;

  generation.add(`app/Models/${name}Model.php`, modelFile(resource));
  generation.add(migration, migrationFile(migrationClass, resource));
  generation.add(`app/Database/Seeds/${name}Seeder.php`, seederFile(resource));
  generation.add(
    `app/Controllers/${controller.join('/')}.php`,
    controllerFile(['App', 'Controllers', ...controller].join('\\'), resource),
  );
  const options = `'controller' => '${controller.join('\\')}', 'placeholder' => '(:num)', 'except' => ['new', 'edit']`;
  await addRoutes(generation, [
    {
      statement: `$routes->resource('${path}', [${options}]);`,
      conflict: new RegExp(`^\\$routes->\\w+\\(\\s*['"]/?${path}['"]`),
      label: `a route "${path}"`,
    },
  ]);
  return { path: `/${path}`, notes: [] };
}
