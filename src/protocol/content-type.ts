/** Whether a body of this type is worth keeping as text. */
export function isTextual(contentType: string): boolean {
  return contentType === '' || /^text\/|json|xml|javascript|urlencoded|graphql/i.test(contentType);
}
