import { phpProbe } from '../php/probe.ts';

export default phpProbe('Laravel');
