import { expect, test } from 'vitest';
import { serveProject } from '../../support/projects.ts';

const upload = (name: string) => `import { Controller, Module, Post } from '@nestjs/common';

@Controller('files')
class ${name} {
  @Post()
  upload() {}
}

@Module({ controllers: [${name}] })
export class ${name}Module {}
`;

test('a prefix from the settings keeps its place in the paths, and rival controllers are said to be that', async () => {
  const { call } = await serveProject({
    'package.json': { dependencies: { '@nestjs/core': '11.0.0', '@nestjs/common': '11.0.0' } },
    'src/main.ts': "import { app, settings } from 'elsewhere';\n\napp.setGlobalPrefix(settings.get('prefix'));\n",
    'src/disk.ts': upload('Disk'),
    'src/s3.ts': upload('S3'),
  });
  const { text, data } = await call('route_map');
  expect(data.routes.map(({ path }) => path)).toEqual(['/:globalPrefix/files', '/:globalPrefix/files']);
  expect(text).toContain('src/main.ts:3 the global prefix is known only at run time');
  expect(text).toContain('which controller serves POST /:globalPrefix/files is known only at run time');
});
