import { z } from 'zod';
import { limit, list, section, type Definition } from './kinds.ts';

const name = z.string().min(1);

const everyTarget = {
  /** The package to build and deploy. */
  package: name.optional(),
  /** What `registryPush` builds and pushes. */
  image: name.optional(),
};

const deploy = z.discriminatedUnion('target', [
  z.strictObject({ ...everyTarget, target: z.literal('vercel'), production: z.boolean().optional() }),
  z.strictObject({
    ...everyTarget,
    target: z.literal('netlify'),
    production: z.boolean().optional(),
    source: name.optional(),
  }),
  // A hook's URL holds its token, so the config names only the variable that has it.
  z.strictObject({ ...everyTarget, target: z.enum(['forge', 'envoyer']), hookVariable: name.optional() }),
  z.strictObject({
    ...everyTarget,
    target: z.literal('rsync'),
    destination: name,
    source: name.optional(),
    exclude: z.array(name).optional(),
    delete: z.boolean().optional(),
  }),
  z.strictObject({ ...everyTarget, target: z.literal('script'), script: name }),
]);

export type DeploySetting = z.infer<typeof deploy>;

const phpRuns: Definition<'auto' | 'host' | 'container'> = {
  kind: 'text',
  schema: z.enum(['auto', 'host', 'container']),
  fallback: 'auto',
  help: 'Where PHP runs: host, container, or auto (in a container with Sail, or when PHP is not on the PATH).',
  repository: 'set',
};

const phpService: Definition<string | undefined> = {
  kind: 'text',
  schema: name,
  fallback: undefined,
  help: 'The compose service in which PHP runs. Default: the one that mounts the project.',
  repository: 'set',
};

export const DOCKER_SETTINGS = {
  maxContainers: limit(5, 'Containers that run at one time.', 0),
  containerCpus: limit(2, 'CPUs for one container.'),
  containerMemoryMb: limit(2048, 'Memory for one container, in MiB.', 6),
  allowImages: list('Images to add to the allow-list: a name without its tag, or a prefix such as ghcr.io/acme/*.'),
  phpRuns,
  phpService,
  deploy: section(deploy, 'Where deploy_project deploys. Without it, that tool is off.'),
};
