import { indent, lines } from '../../core/text.ts';
import { leftOutText } from '../../source/outgoing/private-files.ts';
import { flag } from '../../toolkit/arguments.ts';
import { defineTool, type Toolset } from '../../toolkit/tool.ts';
import { Deploys, type Deployment } from '../../workflows/deploy/deploy.ts';
import { runText } from '../checks/run-text.ts';
import { buildText, pushText } from '../docker/images.ts';

function deploymentText({ ok, target, build, image, pushed, outcome, url, output, leftOut = [] }: Deployment): string {
  if (build?.ok === false) return lines('Nothing was deployed: the build failed.', runText(build));
  if (image?.ok === false) return lines('Nothing was deployed: the image was not built.', buildText(image));
  const done = target === 'forge' || target === 'envoyer' ? 'Deploy started' : 'Deployed';
  return lines(
    ok ? `${done} (${target})${url ? `: ${url}` : ''}` : `FAIL, the deploy did not succeed (${target})`,
    build ? `built: ${build.checks.map(({ label }) => label).join(', ')}` : 'not built: the project has no build',
    image?.note,
    pushed && pushText(pushed),
    outcome,
    leftOutText(leftOut),
    output && !url && indent(output),
  );
}

const deployProject = defineTool({
  name: 'deploy_project',
  effect: 'destructive',
  description: "Build the project and deploy it to the target in the operator's config. Takes no secrets.",
  keywords: 'release publish ship production vercel netlify forge envoyer rsync',
  input: { registryPush: flag.describe('Also build and push the configured image') },
  confirm: ({ registryPush = false }, app) => app.use(Deploys).consequence(registryPush),
  run: ({ registryPush = false }, app, call) => app.use(Deploys).run(registryPush, call),
  text: deploymentText,
  failed: ({ ok }) => !ok,
});

export const deploy: Toolset = { name: 'deploy', tools: [deployProject] };
