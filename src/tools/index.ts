import { Catalog } from '../toolkit/catalog.ts';
import type { Prompt, Resource } from '../toolkit/resource.ts';
import type { Toolset } from '../toolkit/tool.ts';
import { browser } from './browser/index.ts';
import { visualPrompts } from './browser/visual/prompts.ts';
import { catalogToolset } from './catalog/index.ts';
import { checks } from './checks/index.ts';
import { codeigniter } from './codeigniter/index.ts';
import { database } from './database/index.ts';
import { deploy } from './deploy/index.ts';
import { diagnose } from './diagnose/index.ts';
import { docker } from './docker/index.ts';
import { dockerResources } from './docker/resources.ts';
import { docs } from './docs/index.ts';
import { files } from './files/index.ts';
import { flow } from './flow/index.ts';
import { generate } from './generate/index.ts';
import { generatePrompts } from './generate/prompts.ts';
import { git } from './git/index.ts';
import { gitResources } from './git/resources.ts';
import { laravel } from './laravel/index.ts';
import { phpPrompts } from './laravel/prompts.ts';
import { processes } from './processes/index.ts';
import { logsResource } from './processes/logs.ts';
import { projectResource } from './project/detect.ts';
import { project } from './project/index.ts';
import { tabs } from './tabs/index.ts';
import { ui } from './ui/index.ts';

const featureToolsets: Toolset[] = [
  project,
  processes,
  diagnose,
  checks,
  flow,
  files,
  git,
  browser,
  ui,
  tabs,
  generate,
  laravel,
  codeigniter,
  database,
  docker,
  deploy,
  docs,
];

export const toolsets: Toolset[] = [catalogToolset(featureToolsets), ...featureToolsets];

export const catalog = new Catalog(toolsets);

export const resources: Resource[] = [projectResource, logsResource, ...gitResources, ...dockerResources];

export const prompts: Prompt[] = [...generatePrompts, ...phpPrompts, ...visualPrompts];
