import type { Stack } from '../stack.ts';
import { django } from './django.ts';
import { rails } from './rails.ts';
import { symfony } from './symfony.ts';

export const frameworkStacks: Stack[] = [symfony, django, rails];
