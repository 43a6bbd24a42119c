import type { AppConsole } from '../../project/abilities/commands.ts';
import { sparkLoss } from './data-loss.ts';
import { listSpark } from './spark.ts';

export default { list: listSpark, lossOf: sparkLoss } satisfies AppConsole;
