import { settings } from './logs.ts';
import { play } from './play.ts';

play(settings);
