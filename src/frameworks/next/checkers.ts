import { frameworkBuild } from '../../workflows/checks/checkers/javascript/builds.ts';
import { viteBuild } from '../vite/checkers.ts';

export default [{ ...frameworkBuild('next'), replaces: [viteBuild] }];
