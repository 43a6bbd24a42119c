import type { Toolset } from '../../toolkit/tool.ts';
import { composeDown, composeUp } from './compose.ts';
import {
  exec,
  getContainerLogs,
  listContainers,
  removeContainer,
  runContainerTool,
  stopContainer,
} from './containers.ts';
import { generateCompose, generateDockerfile, generateSail } from './generators.ts';
import { buildImageTool, pushImageTool } from './images.ts';

export const docker: Toolset = {
  name: 'docker',
  tools: [
    buildImageTool,
    runContainerTool,
    listContainers,
    getContainerLogs,
    exec,
    stopContainer,
    removeContainer,
    composeUp,
    composeDown,
    generateDockerfile,
    generateCompose,
    generateSail,
    pushImageTool,
  ],
};
