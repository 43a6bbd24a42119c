import { z } from 'zod';
import { ToolError } from '../../core/errors.ts';
import { listed } from '../../core/text.ts';
import { laravel } from '../../frameworks/laravel/index.ts';
import { stageSail } from '../../frameworks/laravel/sail.ts';
import { frameworkApp } from '../../frameworks/php/framework-app.ts';
import { Frameworks } from '../../project/framework.ts';
import { Project } from '../../project/project.ts';
import { ChangeSet } from '../../source/edits/change-set.ts';
import { flag, packageName, projectScope, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { PRESET_NAMES, stageComposeFile } from '../../workflows/docker/generate/compose-file.ts';
import { stageDockerfile, recipeFor } from '../../workflows/docker/generate/dockerfile.ts';
import { applyGenerated, generatedText } from '../generate/generated.ts';

const presets = z.array(z.enum(PRESET_NAMES)).max(10).optional();

export const generateDockerfile = defineTool({
  name: 'generate_dockerfile',
  effect: 'write',
  description: 'A production Dockerfile and .dockerignore for the detected stack: multi-stage, as a non-root user.',
  keywords: 'containerize dockerize image create',
  input: { services: presets.describe('Also write a compose file with these'), dryRun: flag, ...projectScope },
  async run({ services = [], dryRun, ...scope }, app) {
    const [pkg, changes] = [await app.use(Project).select(scope), new ChangeSet(app)];
    const recipe = await recipeFor(pkg);
    if (!recipe) {
      const known = app.use(Frameworks).all.flatMap(({ name, image, unlisted }) => (image && !unlisted ? name : []));
      throw new ToolError(
        `No Dockerfile can be made for ${pkg.name}: only for ${known.join(', ')} and Node servers. Write one with write_file.`,
      );
    }
    const image = stageDockerfile(changes, pkg, recipe);
    const compose = services.length > 0 ? await stageComposeFile(changes, pkg, services, image) : undefined;
    const generated = await applyGenerated(changes, { label: 'generate_dockerfile', dryRun });
    return { ...image, notes: (compose ?? image).notes, ...generated };
  },
  text(data) {
    const { stack, port, context, dockerfile } = data;
    const place = dockerfile === 'Dockerfile' ? '' : `, context: "${context}", dockerfile: "${dockerfile}"`;
    return generatedText(data, `a Dockerfile for ${stack}, on port ${port}`, `Next: docker_build_image {tag${place}}`);
  },
});

export const generateCompose = defineTool({
  name: 'generate_compose',
  effect: 'write',
  description: 'A compose.yaml with the app, wired to the services it needs. Adds a Dockerfile if there is none.',
  keywords: 'docker-compose database create containerize',
  input: { services: presets, dryRun: flag, ...projectScope },
  async run({ services = [], dryRun, ...scope }, app) {
    const changes = new ChangeSet(app);
    const compose = await stageComposeFile(changes, await app.use(Project).select(scope), services);
    return { ...compose, ...(await applyGenerated(changes, { label: 'generate_compose', dryRun })) };
  },
  text(data) {
    const file = data.file === 'compose.yaml' ? '' : ` {file: "${data.file}"}`;
    return generatedText(data, `a compose file with ${listed(data.services)}`, `Next: docker_compose_up${file}`);
  },
});

export const generateSail = defineTool({
  name: 'generate_sail',
  effect: 'execute',
  description:
    'Set up Laravel Sail with sail:install: a compose file, and .env and phpunit.xml pointed at its services.',
  keywords: 'docker php container development environment',
  input: {
    services: words.optional().describe('mysql (the default), postgres, redis, mailpit, …'),
    dryRun: flag,
    package: packageName,
  },
  async run({ services: wanted = ['mysql'], dryRun, package: name }, app, call) {
    const changes = new ChangeSet(app, { allowSensitive: true });
    const services = await stageSail(app, changes, await frameworkApp(app, laravel, name), wanted, call);
    return { services, ...(await applyGenerated(changes, { label: 'generate_sail', dryRun })) };
  },
  text: (data) =>
    generatedText(
      data,
      `Sail with ${listed(data.services) || 'no services'}`,
      'Next: start_dev_server, whose first run builds the image for some minutes; then artisan {command: "migrate"}.',
    ),
});
