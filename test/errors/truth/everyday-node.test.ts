import { settings } from './everyday-node.ts';
import { play } from './play.ts';

play(settings);
