import type { Toolset } from '../../toolkit/tool.ts';
import { getPackageInfo } from './package-info.ts';
import { searchCodeigniterDocs, searchLaravelDocs, searchMdnTool, searchPackageDocs } from './search.ts';

export const docs: Toolset = {
  name: 'docs',
  tools: [getPackageInfo, searchPackageDocs, searchMdnTool, searchLaravelDocs, searchCodeigniterDocs],
};
