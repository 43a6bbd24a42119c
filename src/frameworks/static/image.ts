import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { NGINX_PORT, nginxStage } from '../../workflows/docker/generate/node.ts';
import { siteFolder } from './index.ts';

export default function staticRecipe(pkg: Package): Recipe {
  const copy = `COPY ${siteFolder(pkg) ?? '.'} /usr/share/nginx/html`;
  return { stack: 'static', port: NGINX_PORT, stages: [nginxStage(copy, '=404')], service: { ignoresEnvFile: true } };
}
