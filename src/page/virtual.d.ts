// Made by scripts/page-frameworks.mjs from the list of frameworks.
declare module 'virtual:facts' {
  const facts: import('../protocol/page-facts.ts').PageFacts;
  export default facts;
}

declare module 'virtual:hooks' {
  const hooks: import('./framework.ts').Hooks[];
  export default hooks;
}

declare module 'virtual:inspector' {
  const inspectors: import('./framework.ts').Inspector[];
  export default inspectors;
}

declare module 'virtual:queries' {
  /** Each gives the queries in an object that a component holds, if it is its library's. */
  const readers: ((held: object) => import('./framework.ts').Query[] | undefined)[];
  export default readers;
}
