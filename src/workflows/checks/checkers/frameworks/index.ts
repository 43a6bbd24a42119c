import type { Checker } from '../../../../project/abilities/checker.ts';
import { djangoTest } from '../../../../frameworks/django/tests.ts';
import { minitest } from '../../../../frameworks/rails/tests.ts';
import { rspec } from '../languages/rspec.ts';

export const frameworkCheckers: Checker[] = [djangoTest, minitest, rspec];
