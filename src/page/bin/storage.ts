import { addModule } from '../inspect/host.ts';
import { storage } from '../storage.ts';

addModule('storage', storage);
