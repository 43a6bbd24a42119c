import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { stringEntries } from '../../core/json.ts';
import { sourceFiles } from '../../core/source-files.ts';
import { clip, didYouMean, listed } from '../../core/text.ts';
import type { Package } from '../../project/package.ts';
import { autoloadFolders, classFile } from '../../project/php/composer-packages.ts';
import { answerOf, runScript } from '../../project/php/php.ts';
import { shortName } from '../../source/syntax/php-source.ts';
import { autoloadCode } from './boot.ts';

export interface ModelNames {
  /** `blog_posts` */
  table: string;
  /** `blog_post`, as foreign keys spell it. */
  snake: string;
  /** The route parameter that Laravel derives from the table's name. */
  parameter: string;
}

export interface Model {
  /** `App\Models\Post` */
  className: string;
  /** Relative to the package. */
  file: string;
}

/** `App`, unless the project has renamed it. */
export function appNamespace(pkg: Package): string {
  return (
    autoloadFolders(pkg)
      .find(([, folder]) => folder === 'app/')?.[0]
      .replace(/\\$/, '') ?? 'App'
  );
}

/** Asked of Laravel itself, whose idea of a plural is the one that counts. */
export async function namesOf(app: App, pkg: Package, model: string, call: Call): Promise<ModelNames> {
  const code = String.raw`${autoloadCode(pkg)}
    $str = Illuminate\Support\Str::class;
    $table = $str::snake($str::pluralStudly($input['model']));
    $answer(['table' => $table, 'snake' => $str::snake($input['model']), 'parameter' => $str::singular($table)]);`;
  const answer = answerOf(pkg, await runScript(app, pkg, { code, input: { model } }, call), 'load Laravel');
  const { table = '', snake = '', parameter = '' } = stringEntries(answer);
  return { table, snake, parameter };
}

/** An existing model, by its short name, its name under Models, or its full name. */
export function findModel(pkg: Package, given: string): Model {
  const name = given.replaceAll('/', '\\').replace(/^\\/, '');
  if (!/^[A-Za-z]\w*(?:\\[A-Za-z]\w*)*$/.test(name)) {
    throw new ToolError(`${JSON.stringify(clip(given, 80))} is not a class name. Give a model such as Post.`);
  }
  const root = appNamespace(pkg);
  const models = [...sourceFiles(pkg.workspace, pkg.workspace.resolve('app', pkg.dir))]
    .filter((file) => /(?:^|\/)Models\/.*\.php$/.test(file))
    .map((file) => `${root}\\${file.slice(0, -4).replaceAll('/', '\\')}`);
  const nested = models.filter((model) => model.toLowerCase().endsWith(`\\${name.toLowerCase()}`));
  for (const className of [
    `${root}\\Models\\${name}`,
    name,
    `${root}\\${name}`,
    ...(nested.length === 1 ? nested : []),
  ]) {
    const file = classFile(pkg, className);
    if (file) return { className, file };
  }
  if (nested.length > 1) throw new ToolError(`Several models are called ${name}. Give one of: ${listed(nested)}.`);
  throw new ToolError(
    `There is no model ${name}.${didYouMean(name, models.map(shortName))} generate_laravel_resource makes one.`,
  );
}
