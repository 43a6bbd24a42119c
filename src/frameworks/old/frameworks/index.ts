import type { Stack } from '../../../project/framework.ts';
import { django } from '../../django/index.ts';
import { rails } from '../../rails/index.ts';
import { symfony } from '../../symfony/index.ts';

export const frameworkStacks: Stack[] = [symfony, django, rails];
