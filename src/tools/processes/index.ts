import type { Toolset } from '../../toolkit/tool.ts';
import { attachLog, getProcessLogs } from './logs.ts';
import { prepareProject } from './prepare.ts';
import { addDependency, run, runInstall, runScriptTool } from './scripts.ts';
import { proc, startDevServer, stopProcess } from './servers.ts';

export const processes: Toolset = {
  name: 'processes',
  tools: [
    startDevServer,
    stopProcess,
    getProcessLogs,
    runScriptTool,
    run,
    proc,
    attachLog,
    runInstall,
    prepareProject,
    addDependency,
  ],
};
