import { installTab } from '../tab/install.ts';

installTab();
