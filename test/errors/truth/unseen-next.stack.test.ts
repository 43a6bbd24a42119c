import { play } from './play.ts';
import { settings } from './unseen-next.ts';

play(settings);
