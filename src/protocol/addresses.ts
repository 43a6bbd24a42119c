/** The address as it is requested. */
export function withoutFragment(url: string): string {
  return url.replace(/#.*/s, '');
}
