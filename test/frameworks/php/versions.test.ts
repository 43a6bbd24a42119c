import { expect, test } from 'vitest';
import { serveProject } from '../../support/projects.ts';

const OLD = {
  'api/artisan': '',
  'api/composer.json': { require: { 'laravel/framework': '^8.0' } },
  'admin/spark': '',
  'admin/composer.json': { require: { 'codeigniter4/framework': '4.1.9' } },
};

test('the PHP generators refuse a version that their code would not run on', async () => {
  const server = await serveProject(OLD);
  for (const [tool, args, version] of [
    ['generate_laravel_resource', { name: 'Post' }, 'laravel ^8.0'],
    ['generate_eloquent_relation', { model: 'Post', relation: 'hasMany', related: 'Comment' }, 'laravel ^8.0'],
    ['generate_filament_resource', { model: 'Post' }, 'laravel ^8.0'],
    ['generate_codeigniter_resource', { name: 'Post' }, 'codeigniter 4.1.9'],
    ['generate_codeigniter_shield_auth', { confirm: true }, 'codeigniter 4.1.9'],
  ] as const) {
    const text = await server.refusal(tool, args);
    expect(text).toContain(`${version} is older than the supported versions`);
  }
});
