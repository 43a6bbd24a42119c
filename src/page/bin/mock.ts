import { addModule } from '../inspect/host.ts';
import { installMocks } from '../mocks.ts';

addModule('mock', installMocks());
