import { z } from 'zod';
import { diagnosticText } from '../../core/diagnostic.ts';
import { isObject } from '../../core/json.ts';
import { duration, indent, lines } from '../../core/text.ts';
import { flag, word, words, workspacePath } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { buildImage, type Build } from '../../workflows/docker/build.ts';
import { pushImage, pushTarget, type Pushed } from '../../workflows/docker/push.ts';

export function buildText({
  ok,
  tag,
  imageId,
  bytes = 0,
  durationMs,
  processId,
  diagnostics,
  output,
  note,
}: Build): string {
  if (ok) {
    const image = imageId ? ` (${imageId}, ${Math.ceil(bytes / 1e6)} MB)` : '';
    return lines(`built ${tag}${image} in ${duration(durationMs)}`, note);
  }
  return lines(
    `FAIL, ${tag} was not built (whole log: ${processId})`,
    diagnostics.map(diagnosticText),
    indent(output ?? ''),
    note,
  );
}

export function pushText({ image, digest }: Pushed): string {
  return `pushed ${image}${digest ? ` (${digest})` : ''}`;
}

/** Callers also write build arguments as an object. */
const buildArgs = z.preprocess(
  (given) => (isObject(given) ? Object.entries(given).map(([name, value]) => `${name}=${String(value)}`) : given),
  words,
);

export const buildImageTool = defineTool({
  name: 'docker_build_image',
  effect: 'execute',
  description: 'Build an image from a Dockerfile. A failure names the Dockerfile line.',
  keywords: 'container buildkit tag',
  input: {
    tag: word,
    context: workspacePath.optional(),
    dockerfile: workspacePath.optional(),
    buildArgs: buildArgs.optional().describe('"NAME=value"'),
    stage: word.optional().describe('Stop at this stage'),
  },
  run: (request, app, call) => buildImage(app, request, call),
  text: buildText,
  failed: ({ ok }) => !ok,
});

export const pushImageTool = defineTool({
  name: 'docker_push_image',
  effect: 'destructive',
  description:
    "Push a local image to the registry in its name. Credentials come from the environment or Docker's store.",
  keywords: 'publish upload hub ghcr container',
  input: { image: word, allowSensitive: flag.describe('Needed for an image that holds secrets') },
  confirm: async ({ image }, app, call) => `publish ${image} to the registry ${await pushTarget(app, image, call)}`,
  run: ({ image, allowSensitive }, app, call) => pushImage(app, image, call, allowSensitive),
  text: pushText,
});
