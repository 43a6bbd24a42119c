// Made by scripts/page-frameworks.mjs from the list of frameworks.
declare module 'virtual:facts' {
  const facts: import('../../../protocol/page-facts.ts').PageFacts;
  export default facts;
}
