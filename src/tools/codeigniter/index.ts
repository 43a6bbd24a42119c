import type { Toolset } from '../../toolkit/tool.ts';
import { generateCodeIgniterResource, generateShieldAuth } from './generators.ts';
import { spark, sparkDiscover } from './spark.ts';

export const codeigniter: Toolset = {
  name: 'codeigniter',
  tools: [spark, sparkDiscover, generateCodeIgniterResource, generateShieldAuth],
};
