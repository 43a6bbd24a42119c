/** Whether a body of this type is worth keeping as text. */
export function isTextual(contentType: string): boolean {
  return contentType === '' || /^text\/|json|xml|javascript|urlencoded|graphql/i.test(contentType);
}

/** A page that a server sends when it has failed: in development, a debug page. */
export function isErrorPage(status: number, contentType: string | null): boolean {
  return status >= 500 && /^text\/html/i.test(contentType ?? '');
}

/** The browser gives up a navigation that is answered so, and keeps the page that it has. */
export function hasNoContent(status: number | undefined): boolean {
  return status === 204 || status === 205;
}
