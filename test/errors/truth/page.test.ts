import { settings } from './page.ts';
import { play } from './play.ts';

play(settings);
