import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { shortName } from '../../source/syntax/php-source.ts';
import { camelCase, pascalCase } from '../../workflows/generate/casing.ts';
import type { Generation } from '../php/generation.ts';
import { findModel, namesOf, type Model, type ModelNames } from './conventions.ts';

export const RELATIONS = [
  'hasOne',
  'hasMany',
  'belongsTo',
  'belongsToMany',
  'hasOneThrough',
  'hasManyThrough',
  'morphOne',
  'morphMany',
  'morphTo',
  'morphToMany',
  'morphedByMany',
] as const;

type Relation = (typeof RELATIONS)[number];

export interface RelationRequest {
  model: string;
  relation: Relation;
  related: string;
  inverse?: boolean;
  name?: string;
  morphName?: string;
  through?: string;
}

type Named = Model & ModelNames;

interface Side {
  owner: Named;
  relation: Relation;
  related: Named;
  method: string;
  morphName: string;
  through?: Model;
}

const INVERSES: Partial<Record<Relation, Relation>> = {
  hasOne: 'belongsTo',
  hasMany: 'belongsTo',
  belongsTo: 'hasMany',
  belongsToMany: 'belongsToMany',
  morphOne: 'morphTo',
  morphMany: 'morphTo',
  morphTo: 'morphMany',
  morphToMany: 'morphedByMany',
  morphedByMany: 'morphToMany',
};

function usualMethod(relation: Relation, related: Named, morphName: string): string {
  return camelCase(relation === 'morphTo' ? morphName : relation.includes('Many') ? related.table : related.snake);
}

/** `commentable`, `imageable`, `taggable`. */
function usualMorphName({ snake }: Named): string {
  return `${snake.replace(/^[^aeiou]*[aeiou]([bdglmnprt])$/, '$&$1')}able`;
}

function addMethod(generation: Generation, side: Side): Promise<void> {
  const { owner, relation, related, method, morphName, through } = side;
  return generation.edit(owner.file, (source) => {
    const [className, file] = [shortName(owner.className), generation.inWorkspace(owner.file)];
    if (!source.classNamed(className)) throw new ToolError(`${file} does not declare the class ${className}.`);
    const existing = source.methodOf(className, method);
    if (existing) {
      const target = relation === 'morphTo' ? '' : `[\\w\\\\]*\\b${shortName(related.className)}::class`;
      if (new RegExp(`->${relation}\\(\\s*${target}`).test(source.textOf(existing))) return;
      throw new ToolError(`${file} already has another ${method}(). Nothing was changed. Give the relation a name.`);
    }
    const classOf = (model: Model): string => `${source.import(model.className)}::class`;
    const morphToArgs =
      camelCase(morphName) === method ? [] : ['__FUNCTION__', `'${morphName}_type'`, `'${morphName}_id'`];
    const args =
      relation === 'morphTo'
        ? morphToArgs
        : [
            classOf(related),
            ...(through ? [classOf(through)] : []),
            ...(relation.startsWith('morph') ? [`'${morphName}'`] : []),
          ];
    const kind = relation === 'morphedByMany' ? 'MorphToMany' : pascalCase(relation);
    const type = source.import(`Illuminate\\Database\\Eloquent\\Relations\\${kind}`);
    source.addMethod(
      className,
      `public function ${method}(): ${type}\n{\n    return $this->${relation}(${args.join(', ')});\n}`,
    );
  });
}

/** Where Eloquent will look for the relation's key. */
function keyOf(
  { owner, relation, related, method, morphName }: Side,
  morphTable: string,
): { table: string; column: string } | undefined {
  const keys: Partial<Record<Relation, [string, string]>> = {
    hasOne: [related.table, `${owner.snake}_id`],
    hasMany: [related.table, `${owner.snake}_id`],
    belongsTo: [owner.table, `${method.replace(/[A-Z]/g, '_$&').toLowerCase()}_id`],
    belongsToMany: [[owner.snake, related.snake].toSorted().join('_'), `${owner.snake}_id`],
    morphOne: [related.table, `${morphName}_id`],
    morphMany: [related.table, `${morphName}_id`],
    morphTo: [owner.table, `${morphName}_id`],
    morphToMany: [morphTable, `${morphName}_id`],
    morphedByMany: [morphTable, `${morphName}_id`],
  };
  const key = keys[relation];
  return key && { table: key[0], column: key[1] };
}

function missingKeyNotes(generation: Generation, side: Side): string[] {
  const key = keyOf(side, `${side.morphName}s`);
  if (!key) return [];
  const column = `['"]${key.column}['"]|[mM]orphs\\(['"]${side.morphName}['"]|foreignIdFor\\([\\w\\\\]*${pascalCase(key.column.slice(0, -3))}::`;
  const isMigrated = generation.fileMatching(
    'database/migrations',
    new RegExp(`['"]${key.table}['"][^]*(?:${column})`),
  );
  const typeColumn = side.relation.startsWith('morph') ? ` and ${side.morphName}_type` : '';
  return isMigrated ? [] : [`It needs ${key.table}.${key.column}${typeColumn}, which no migration seems to add.`];
}

/** Stages the relation's method, and that of its inverse. */
export async function planRelation(
  app: App,
  generation: Generation,
  request: RelationRequest,
  call: Call,
): Promise<{ methods: string[]; notes: string[] }> {
  const { pkg } = generation;
  const { relation } = request;
  const unusable = [request.name, request.morphName].find((name) => name !== undefined && !/^[A-Za-z]\w*$/.test(name));
  if (unusable)
    throw new ToolError(`${JSON.stringify(unusable)} cannot be a name in PHP. Use letters, digits and "_".`);
  if (relation.endsWith('Through') !== (request.through !== undefined)) {
    throw new ToolError(
      'hasOneThrough and hasManyThrough need through, the model in between; no other relation takes it.',
    );
  }
  const inverse = request.inverse ? INVERSES[relation] : undefined;
  if (request.inverse && !inverse) throw new ToolError(`Eloquent has no inverse of ${relation}. Leave inverse out.`);

  const named = async (name: string): Promise<Named> => {
    const model = findModel(pkg, name);
    return { ...model, ...(await namesOf(app, pkg, shortName(model.className), call)) };
  };
  const [owner, related] = await Promise.all([named(request.model), named(request.related)]);
  const morphName =
    request.morphName ??
    (relation === 'morphTo' ? request.name : undefined) ??
    usualMorphName(relation === 'morphTo' || relation === 'morphedByMany' ? owner : related);
  const through = request.through === undefined ? undefined : findModel(pkg, request.through);
  const method = request.name ?? usualMethod(relation, related, morphName);
  const side = { owner, relation, related, method, morphName, through };
  const sides: Side[] = [side];
  if (inverse) {
    sides.push({
      owner: related,
      relation: inverse,
      related: owner,
      method: usualMethod(inverse, owner, morphName),
      morphName,
    });
  }
  for (const each of sides) await addMethod(generation, each);
  return {
    methods: sides.map((each) => `${shortName(each.owner.className)}::${each.method}()`),
    notes: [...new Set(sides.flatMap((each) => missingKeyNotes(generation, each)))],
  };
}
