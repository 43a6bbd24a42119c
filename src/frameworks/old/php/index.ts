import type { Stack } from '../../../project/framework.ts';
import { codeigniter } from '../../codeigniter/index.ts';
import { laravel } from '../../laravel/index.ts';

export const phpStacks: Stack[] = [laravel, codeigniter];
