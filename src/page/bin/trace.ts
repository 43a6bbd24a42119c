import { MARK_BINDING, RECORDER } from '../../protocol/trace/marks.ts';
import { Recorder, Recording } from '../../protocol/trace/recorder.ts';

// Run in each document of a traced action, before any of the user's code.

const { stringify } = JSON;
const scope = window as unknown as Record<string, ((text: string) => void) | undefined>;
const recording = new Recording((mark) => scope[MARK_BINDING]?.(stringify(mark)));
const now = (): number => performance.timeOrigin + performance.now();
Object.defineProperty(window, RECORDER, { value: new Recorder(() => recording, now), configurable: true });
