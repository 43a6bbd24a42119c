import { ToolError } from '../../core/errors.ts';
import { camelCase } from '../../workflows/generate/casing.ts';
import type { Field, FieldType } from '../../workflows/generate/fields.ts';
import { migrationTime, perField, phpFile, type Generation } from '../php/generation.ts';
import { appNamespace, type ModelNames } from './conventions.ts';
import { controllerFile } from './resource-controller.ts';
import { viewFiles } from './resource-views.ts';
import { apiRouteFile, isCatchAll, ROUTE_FACADE, routeCacheNotes } from './route-files.ts';

export interface LaravelResource {
  /** `BlogPost` */
  name: string;
  /** `App\Models\BlogPost` */
  model: string;
  /** `blog-posts`: the URL, the route names and the folder of the views. */
  slug: string;
  /** `blogPost` */
  variable: string;
  table: string;
  fields: Field[];
  api: boolean;
}

const COLUMNS: Record<FieldType, { method: string; cast?: string; sample: string }> = {
  string: { method: 'string', sample: '$this->faker->words(3, true)' },
  text: { method: 'text', sample: '$this->faker->paragraph()' },
  integer: { method: 'integer', cast: 'integer', sample: '$this->faker->numberBetween(1, 100)' },
  decimal: { method: 'decimal', cast: 'decimal:2', sample: '$this->faker->randomFloat(2, 1, 1000)' },
  boolean: { method: 'boolean', cast: 'boolean', sample: '$this->faker->boolean()' },
  date: { method: 'date', cast: 'date:Y-m-d', sample: '$this->faker->date()' },
  datetime: { method: 'dateTime', cast: 'datetime', sample: "$this->faker->date('Y-m-d H:i:s')" },
  json: { method: 'json', cast: 'array', sample: "['key' => $this->faker->word()]" },
};

function modelFile({ name, model, fields }: LaravelResource): string {
  const casts = perField(
    fields,
    2,
    (field) => COLUMNS[field.type].cast && `'${field.name}' => '${COLUMNS[field.type].cast}',`,
  );
  return phpFile(
    model,
    (use) => `class ${name} extends ${use('Illuminate\\Database\\Eloquent\\Model')}
{
    /** @use HasFactory<${use(`Database\\Factories\\${name}Factory`)}> */
    use ${use('Illuminate\\Database\\Eloquent\\Factories\\HasFactory')};

    protected $fillable = [
        ${perField(fields, 2, (field) => `'${field.name}',`)}
    ];${casts && `\n\n    protected $casts = [\n        ${casts}\n    ];`}
}`,
  );
}

function migrationFile({ table, fields }: LaravelResource): string {
  const column = ({ name, type, nullable }: Field): string =>
    `$table->${COLUMNS[type].method}('${name}'${type === 'decimal' ? ', 12, 2' : ''})${nullable ? '->nullable()' : ''};`;
  return phpFile(
    '',
    (use) => `return new class extends ${use('Illuminate\\Database\\Migrations\\Migration')}
{
    public function up(): void
    {
        ${use('Illuminate\\Support\\Facades\\Schema')}::create('${table}', function (${use('Illuminate\\Database\\Schema\\Blueprint')} $table) {
            $table->id();
            ${perField(fields, 3, column)}
            $table->timestamps();
        });
    }

    public function down(): void
    {
        Schema::dropIfExists('${table}');
    }
};`,
  );
}

function factoryFile({ name, model, fields }: LaravelResource): string {
  return phpFile(
    `Database\\Factories\\${name}Factory`,
    (use) => `/**
 * @extends ${use('Illuminate\\Database\\Eloquent\\Factories\\Factory')}<${use(model)}>
 */
class ${name}Factory extends Factory
{
    public function definition(): array
    {
        return [
            ${perField(fields, 3, (field) => `'${field.name}' => ${COLUMNS[field.type].sample},`)}
        ];
    }
}`,
  );
}

function seederFile({ name, model }: LaravelResource): string {
  return phpFile(
    `Database\\Seeders\\${name}Seeder`,
    (use) => `class ${name}Seeder extends ${use('Illuminate\\Database\\Seeder')}
{
    public function run(): void
    {
        ${use(model)}::factory()->count(10)->create();
    }
}`,
  );
}

async function addRoute(
  generation: Generation,
  resource: LaravelResource,
  controller: string,
  names: ModelNames,
): Promise<string> {
  const { slug, api, variable } = resource;
  const { file, prefix } = api ? await apiRouteFile(generation) : { file: 'routes/web.php', prefix: '' };
  await generation.edit(file, (source) => {
    const method = api ? 'apiResource' : 'resource';
    const [facade, name] = [source.import(ROUTE_FACADE), source.import(controller)];
    const taken = [...source.callsOf('resource'), ...source.callsOf('apiResource')]
      .map((call) => (call.arguments ?? []).map((argument) => source.textOf(argument)))
      .find(([path]) => path?.replace(/['"/]/g, '') === slug);
    if (taken?.[1] === `${name}::class`) return;
    if (taken)
      throw new ToolError(`${generation.inWorkspace(file)} already has a resource "${slug}". Nothing was changed.`);
    // The model is bound by the parameter's name, which has to be that of the controller's variable.
    const parameter =
      camelCase(names.parameter) === variable && names.parameter === names.snake
        ? ''
        : `->parameter('${slug}', '${variable}')`;
    // The API's route names must differ from those of the pages, or routes cannot be cached.
    source.addStatement(
      `${facade}::${method}('${slug}', ${name}::class)${parameter}${api ? `->names('api.${slug}')` : ''};`,
      isCatchAll,
    );
  });
  return `${prefix}/${slug}`;
}

/** Stages everything that a resource needs to answer requests, and gives the path it answers at. */
export async function planLaravelResource(
  generation: Generation,
  request: { name: string; fields: Field[]; api: boolean },
  names: ModelNames,
): Promise<{ path: string; notes: string[] }> {
  const { name, api } = request;
  const { table } = names;
  const root = appNamespace(generation.pkg);
  const variable = name === 'Request' ? 'record' : camelCase(name);
  const resource = { ...request, model: `${root}\\Models\\${name}`, slug: table.replaceAll('_', '-'), variable, table };
  const controller = ['Http', 'Controllers', ...(api ? ['Api'] : []), `${name}Controller`];
  const controllerClass = [root, ...controller].join('\\');
  const migration =
    generation.fileMatching('database/migrations', new RegExp(`Schema::create\\(\\s*['"]${table}['"]`)) ??
    `database/migrations/${migrationTime().join('_')}_create_${table}_table.php`;

  generation.add(`app/Models/${name}.php`, modelFile(resource));
  generation.add(migration, migrationFile(resource));
  generation.add(`database/factories/${name}Factory.php`, factoryFile(resource));
  generation.add(`database/seeders/${name}Seeder.php`, seederFile(resource));
  generation.add(`app/${controller.join('/')}.php`, controllerFile(generation.pkg, controllerClass, resource));
  for (const [view, content] of api ? [] : Object.entries(viewFiles(resource))) {
    generation.add(`resources/views/${resource.slug}/${view}.blade.php`, content);
  }
  const path = await addRoute(generation, resource, controllerClass, names);
  return { path, notes: routeCacheNotes(generation) };
}
