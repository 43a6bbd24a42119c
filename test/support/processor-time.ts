/** The text of a function that uses this much processor time on any machine: it counts no wait for its turn. */
export const BURN = `function burn(ms) {
  for (let last = performance.now(), now; ms > 0; last = now) if ((now = performance.now()) - last < 1) ms -= now - last;
}`;
