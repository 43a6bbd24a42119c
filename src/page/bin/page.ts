import { installRuntime } from '../runtime.ts';

installRuntime();
