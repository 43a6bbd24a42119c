import { z } from 'zod';
import type { Field } from '../../workflows/generate/fields.ts';

/** By the app's own inflections and Rails version. */
export const railsNames = z.object({
  model: z.string(),
  singular: z.string(),
  plural: z.string(),
  controller: z.string(),
  migrationClass: z.string(),
  /** Null without Active Record. */
  migrationVersion: z.string().nullable(),
  /** The model's name is that of another class. */
  isTaken: z.boolean(),
  reserved: z.array(z.string()),
  checksForgery: z.boolean(),
  invalidStatus: z.string(),
});

type Names = z.infer<typeof railsNames>;

function validation({ name, type, nullable }: Field): string[] {
  const rules = [
    type === 'boolean' ? !nullable && 'inclusion: { in: [true, false] }' : !nullable && 'presence: true',
    type === 'string' && 'length: { maximum: 255 }',
    type === 'integer' && 'numericality: { only_integer: true }',
    type === 'decimal' && 'numericality: true',
  ].filter(Boolean);
  return rules.length > 0 ? [`  validates :${name}, ${rules.join(', ')}${nullable ? ', allow_nil: true' : ''}\n`] : [];
}

export function modelCode({ model }: Names, fields: Field[]): string {
  return `class ${model} < ApplicationRecord\n${fields.flatMap(validation).join('')}end\n`;
}

function column({ name, type, nullable }: Field): string {
  const options = [
    type === 'decimal' && 'precision: 10, scale: 2',
    !nullable && type === 'boolean' && 'default: false',
    !nullable && 'null: false',
  ];
  return [`      t.${type} :${name}`, ...options.filter(Boolean)].join(', ');
}

export function migrationCode({ migrationClass, migrationVersion, plural }: Names, fields: Field[]): string {
  return `class ${migrationClass} < ActiveRecord::Migration[${migrationVersion}]
  def change
    create_table :${plural} do |t|
${fields.map(column).join('\n')}

      t.timestamps
    end
  end
end
`;
}

function permitted({ singular }: Names, fields: Field[]): string {
  const scalars = fields.filter(({ type }) => type !== 'json').map(({ name }) => `:${name}`);
  const nested = fields
    .filter(({ type }) => type === 'json')
    .flatMap(({ name }) => [`{ ${name}: {} }`, `{ ${name}: [] }`]);
  // Rails does not wrap a body that has a key of the wrapper's name.
  const source = fields.some(({ name }) => name === singular) ? 'params' : `params.require(:${singular})`;
  return `${source}.permit(${[...scalars, ...nested].join(', ')})`;
}

export function controllerCode(names: Names, fields: Field[]): string {
  const { model, singular, controller, checksForgery, invalidStatus } = names;
  const record = `@${singular}`;
  const forgery =
    '  # A request without a CSRF token is served, but gets no session.\n  protect_from_forgery with: :null_session\n';
  return `class ${controller} < ApplicationController
${checksForgery ? forgery : ''}  before_action :set_${singular}, only: %i[show update destroy]

  def index
    render json: ${model}.order(:id)
  end

  def show
    render json: ${record}
  end

  def create
    ${record} = ${model}.new(${singular}_params)
    if ${record}.save
      render json: ${record}, status: :created
    else
      render json: { errors: ${record}.errors }, status: :${invalidStatus}
    end
  end

  def update
    if ${record}.update(${singular}_params)
      render json: ${record}
    else
      render json: { errors: ${record}.errors }, status: :${invalidStatus}
    end
  end

  def destroy
    ${record}.destroy!
    head :no_content
  end

  private

  def set_${singular}
    ${record} = ${model}.find(params[:id])
  end

  def ${singular}_params
    ${permitted(names, fields)}
  end
end
`;
}
