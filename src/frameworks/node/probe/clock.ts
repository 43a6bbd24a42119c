/**
 * The probe's `Date.now`, as the process had it at first. Next puts its own in that place, and takes a call of it during a
 * render for a fault of the app.
 */
export const epochTime = Date.now;
