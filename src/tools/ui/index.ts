import type { Toolset } from '../../toolkit/tool.ts';
import { uiClick, uiFill, uiGetPageState, uiNavigate, uiTakeScreenshot } from './actions.ts';
import { uiAssert, uiCheck, uiWaitFor } from './conditions.ts';
import { uiEndSession, uiStartSession, uiStep } from './session.ts';

export const ui: Toolset = {
  name: 'ui',
  tools: [
    uiStartSession,
    uiStep,
    uiNavigate,
    uiClick,
    uiFill,
    uiAssert,
    uiCheck,
    uiWaitFor,
    uiGetPageState,
    uiTakeScreenshot,
    uiEndSession,
  ],
};
