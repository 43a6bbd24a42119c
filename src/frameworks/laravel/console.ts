import type { AppConsole } from '../../project/abilities/commands.ts';
import { listArtisan } from './artisan.ts';
import { artisanLoss } from './data-loss.ts';

export default { list: listArtisan, lossOf: artisanLoss } satisfies AppConsole;
