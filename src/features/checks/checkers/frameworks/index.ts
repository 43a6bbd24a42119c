import type { Checker } from '../../checker.ts';
import { djangoTest } from './django.ts';
import { minitest } from './minitest.ts';
import { rspec } from './rspec.ts';

export const frameworkCheckers: Checker[] = [djangoTest, minitest, rspec];
