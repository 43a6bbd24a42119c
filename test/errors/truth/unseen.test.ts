import { play } from './play.ts';
import { settings } from './unseen.ts';

play(settings);
