/** Marks the requests by which we check on a dev server, which are not the user's. */
export const CHECK_HEADER = 'x-web-dev-mcp-check';
