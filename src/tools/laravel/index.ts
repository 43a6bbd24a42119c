import type { Toolset } from '../../toolkit/tool.ts';
import { artisan, laravelQueueStatus, tinkerEval } from './artisan.ts';
import { composerRemove, composerRequire } from './composer.ts';
import { adminResourceTool, generateEloquentRelation, generateLaravelResource } from './generators.ts';

export const laravel: Toolset = {
  name: 'laravel',
  tools: [
    artisan,
    generateLaravelResource,
    generateEloquentRelation,
    adminResourceTool('Filament'),
    adminResourceTool('Nova'),
    tinkerEval,
    laravelQueueStatus,
    composerRequire,
    composerRemove,
  ],
};
