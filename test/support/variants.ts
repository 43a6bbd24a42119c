/** Set by `npm run test:versions`, which also runs the variants that `.ci/run` has no time for. */
const ALL_VARIANTS = process.env.ALL_VARIANTS === '1';

export const slowVariant = <Case>(variant: Case): Case[] => (ALL_VARIANTS ? [variant] : []);
