import type { Toolset } from '../../toolkit/tool.ts';
import { browserAct, browserClick, browserEval, browserFill, browserNavigate } from './actions.ts';
import { httpRequest } from './http-request.ts';
import { inspectionTools } from './inspection/index.ts';
import { browserGetConsoleLogs, browserNetwork } from './logs.ts';
import { browserScreenshot, browserSnapshot } from './looking.ts';
import { browserProfile } from './profile.ts';
import { browserTabs } from './tabs.ts';
import { visualTools } from './visual/index.ts';
import { watchLine } from './watch-line.ts';

export const browser: Toolset = {
  name: 'browser',
  tools: [
    browserNavigate,
    browserSnapshot,
    browserClick,
    browserFill,
    browserAct,
    browserScreenshot,
    browserGetConsoleLogs,
    browserNetwork,
    browserEval,
    browserTabs,
    httpRequest,
    watchLine,
    ...inspectionTools,
    browserProfile,
    ...visualTools,
  ],
};
