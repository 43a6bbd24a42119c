import { keepWatch } from '../core/runner/watchdog.ts';

await keepWatch(process.stdin);
