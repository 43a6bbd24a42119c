import { play } from './play.ts';
import { settings } from './everyday-php.ts';

play(settings);
