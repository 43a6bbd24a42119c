import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import type { NodeInstall } from '../../workflows/docker/generate/node-install.ts';
import {
  builtRecipe,
  builtSite,
  fromBuild,
  NODE_PORT,
  nodeStage,
  wholeApp,
  type Build,
} from '../../workflows/docker/generate/node.ts';

function nextBuild(pkg: Package, install: NodeInstall): Build {
  const output = /^(?!\s*\/\/).*\boutput: *["'](\w+)["']/m.exec(pkg.textMatching(/^next\.config\./))?.[1];
  if (output === 'export') return builtSite(install, 'out', '=404');
  if (output !== 'standalone' || install.member) {
    const stages = wholeApp(install, NODE_PORT, ['npx', 'next', 'start'], pkg.has('next.config.ts'));
    return {
      port: NODE_PORT,
      stages,
      notes: output ? [] : ["output: 'standalone' in the Next config allows a far smaller image."],
    };
  }
  const steps = [
    'ENV HOSTNAME=0.0.0.0',
    fromBuild('/app/.next/standalone'),
    fromBuild('/app/.next/static', '.next/static'),
    pkg.has('public') && fromBuild('/app/public', 'public'),
  ];
  return {
    port: NODE_PORT,
    stages: [install.buildStage(), nodeStage(install, NODE_PORT, steps, ['node', 'server.js'])],
  };
}

export default (pkg: Package): Recipe => builtRecipe('next', pkg, (install) => nextBuild(pkg, install));
