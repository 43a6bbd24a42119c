import { closeSync } from 'node:fs';

/**
 * The probe's `Date.now`, as the process had it at first. Next puts its own in that place, and takes a call of it during a
 * render for a fault of the app.
 */
export const epochTime = Date.now;

/** graceful-fs, which Next loads, puts one in its place that looks at the clock. */
export const closeFile = closeSync;
