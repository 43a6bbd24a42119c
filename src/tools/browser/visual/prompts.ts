import { tryParseJson } from '../../../core/json.ts';
import { lines } from '../../../core/text.ts';
import { UNLISTED_TOOLS, type Prompt } from '../../../toolkit/resource.ts';

const visualDiffCi: Prompt = {
  name: 'visual-diff-ci',
  description: 'Compare a page with its baseline, making the baseline if there is none, and pass or fail.',
  arguments: [
    { name: 'url', description: 'The page: a URL, or a path on the dev server', required: true },
    { name: 'name', description: "The baseline's name", required: true },
    { name: 'threshold', description: 'The percentage of pixels that may differ. Default 0.1' },
  ],
  text: ({ url, name, threshold }) =>
    lines(
      `Check a page for visual changes. ${UNLISTED_TOOLS}`,
      `1. Call browser_navigate ${JSON.stringify({ url })}, after start_dev_server if the app is not running. If the page fails to load or reports errors, the check has failed: say why, and stop.`,
      `2. Call browser_visual_diff ${JSON.stringify({ name, threshold: threshold ? (tryParseJson(threshold) ?? threshold) : 0.1 })}.`,
      `3. If there is no such baseline, call browser_screenshot_baseline ${JSON.stringify({ name, fullPage: true })}. Report NEW BASELINE, which is not a pass, and that its two files in .web-dev-mcp/baselines need committing.`,
      '4. Otherwise report PASS or FAIL, with the mismatch percentage, the changed elements and their source lines, and the path of the diff image. Never replace a baseline to make the check pass.',
    ),
};

export const visualPrompts: Prompt[] = [visualDiffCi];
