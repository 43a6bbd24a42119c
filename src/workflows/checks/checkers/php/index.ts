import type { Checker } from '../../../../project/abilities/checker.ts';
import { phpBuild } from './build.ts';
import { phpstan } from './phpstan.ts';
import { styleCheckers } from './style.ts';
import { phpSyntax } from './syntax.ts';
import { pest, phpunit } from './tests.ts';

export const phpCheckers: Checker[] = [phpSyntax, ...styleCheckers, phpstan, pest, phpunit, phpBuild];
