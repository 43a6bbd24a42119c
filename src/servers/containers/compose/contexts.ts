import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { statOf } from '../../../core/files.ts';
import { cleanContext, type BuildContext } from '../build-context.ts';
import { Images } from '../images.ts';
import type { ComposeModel } from './model.ts';

export type ServiceContexts = Map<string, BuildContext & { dockerfile?: string }>;

/** Adds a clean context for each of these services that Compose is about to build from a folder. */
export async function addContexts(
  app: App,
  contexts: ServiceContexts,
  { name: project, services }: ComposeModel,
  { starting, rebuilds }: { starting: string[]; rebuilds?: boolean },
  call?: Call,
): Promise<void> {
  for (const name of starting) {
    const { build = {}, image = `${project}-${name}`.toLowerCase(), pull_policy: policy } = services[name] ?? {};
    if (!build.context || !statOf(build.context)) continue;
    if (!rebuilds && policy !== 'build' && (await app.use(Images).inspect(image, call))) continue;
    const file = path.resolve(build.context, build.dockerfile ?? 'Dockerfile');
    const context = await cleanContext(app, build.context, file, call);
    contexts.set(name, { ...context, dockerfile: build.dockerfile && file });
  }
}
