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
  const readers: import('./framework.ts').QueryReader[];
  export default readers;
}
