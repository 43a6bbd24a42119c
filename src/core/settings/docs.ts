export const DOCS_SETTINGS = {};
