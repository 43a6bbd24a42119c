import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { clip } from '../../core/text.ts';
import { cleanContext } from '../../servers/containers/build-context.ts';
import { Engine } from '../../servers/containers/engine.ts';
import { checkedVariables } from '../../servers/containers/guards.ts';
import { Images, parseImage } from '../../servers/containers/images.ts';
import { outputExtract } from '../checks/reading/plain-output.ts';
import { Folder } from '../../project/folder.ts';
import { publicArguments } from './public-variables.ts';
import { readBuildFailure } from './build-failure.ts';

export interface BuildRequest {
  tag: string;
  context?: string;
  dockerfile?: string;
  buildArgs?: string[];
  stage?: string;
}

export interface Build {
  ok: boolean;
  tag: string;
  processId: string;
  durationMs: number;
  imageId?: string;
  bytes?: number;
  diagnostics: Diagnostic[];
  /** What the failing step printed, from its first error on. */
  output?: string;
  note?: string;
}

const OUTPUT_LINES = 20;

export async function buildImage(app: App, request: BuildRequest, call: Call): Promise<Build> {
  const { workspace } = app;
  const { tag, stage } = request;
  parseImage(tag);
  const context = workspace.resolve(request.context ?? '.');
  if (!statOf(context.absolute)?.isDirectory()) throw new ToolError(`The context ${context.relative} is not a folder.`);
  const inContext = workspace.find(request.dockerfile ?? 'Dockerfile', context);
  const named = request.dockerfile === undefined ? undefined : workspace.resolve(request.dockerfile);
  const file = named && statOf(named.absolute) ? named : inContext;
  const dockerfile = file && textOf(workspace.readable(file.absolute).absolute);
  if (!file || dockerfile === undefined) {
    const missing = (named ?? inContext)?.relative ?? 'Dockerfile in the workspace';
    throw new ToolError(`There is no ${missing}. Name one with dockerfile, or call generate_dockerfile.`);
  }
  const ofPages = publicArguments(new Folder(workspace, workspace.resolve(path.dirname(file.absolute))), dockerfile);
  const options = [
    // The caller's come later, and win.
    ...Object.entries(ofPages).map((pair) => `--build-arg=${pair.join('=')}`),
    ...checkedVariables(app, request.buildArgs ?? []).map((pair) => `--build-arg=${pair}`),
    ...(stage ? [`--target=${stage}`] : []),
  ];
  const engine = app.use(Engine);
  await engine.assertUp(call);

  const clean = await cleanContext(app, context.absolute, file.absolute, call);
  const command = {
    ...engine.command(['build', '--force-rm', `--tag=${tag}`, `--file=${file.absolute}`, ...options, clean.folder]),
    label: `docker build -t ${tag} ${context.relative}`,
    // As variables, because the legacy builder refuses the flags.
    env: { BUILDKIT_PROGRESS: 'plain', BUILDX_EXPERIMENTAL: undefined },
  };
  const stopWatching = app.runner.onOutput((job) => {
    const step =
      call.jobs.includes(job) &&
      job.output
        .tail(10)
        .match(/^(?:#\d+ \[|Step \d).*/gm)
        ?.at(-1);
    if (step) call.progress(clip(step.replace(/^#\d+ /, ''), 120));
  });
  const { ok, job, reason } = await app.runner.run(command, call).finally(() => {
    stopWatching();
    return clean.remove();
  });
  const result = { ok, tag, processId: job.id, durationMs: Date.now() - job.startedAt };
  if (!ok) {
    const { diagnostic, output } = readBuildFailure(job.output.lines(), file.relative, dockerfile);
    const extract = outputExtract(output.join('\n'), OUTPUT_LINES);
    return {
      ...result,
      diagnostics: [{ ...diagnostic, message: reason ?? diagnostic.message }],
      output: extract,
      note: clean.note,
    };
  }

  const images = app.use(Images);
  const image = await images.inspect(tag, call);
  if (image) images.remember(image.id, context.absolute);
  const note = image
    ? clean.note
    : 'The builder kept the result to itself: the engine has no such image. Use the default builder.';
  return {
    ...result,
    imageId: image?.id.replace('sha256:', '').slice(0, 12),
    bytes: image?.bytes,
    diagnostics: [],
    note,
  };
}
