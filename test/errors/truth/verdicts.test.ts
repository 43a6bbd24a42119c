import { play } from './play.ts';
import { settings } from './verdicts.ts';

play(settings);
