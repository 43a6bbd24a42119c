import { expect, test } from 'vitest';
import { serveProject } from '../../support/projects.ts';

test('a PHP generator writes its code for a newer version, and says to check it', async () => {
  const server = await serveProject({
    spark: '',
    'composer.json': { require: { 'codeigniter4/framework': '^9.0' } },
    'vendor/autoload.php': '<?php\n',
    'app/Config/Routes.php': "<?php\n\n$routes->get('/', 'Home::index');\n",
  });
  const { text } = await server.call('generate_codeigniter_resource', { name: 'Post' });
  expect(text).toMatch(/^Generated Post/);
  expect(text).toContain('codeigniter ^9.0 is newer than the supported versions');
});
