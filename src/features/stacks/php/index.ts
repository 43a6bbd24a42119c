import type { Stack } from '../stack.ts';
import { codeigniter } from './codeigniter.ts';
import { laravel } from './laravel.ts';

export const phpStacks: Stack[] = [laravel, codeigniter];
