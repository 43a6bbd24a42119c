/** Whether a URL's `hostname` names this machine: loopback, `*.localhost`, or `*.test` as Herd and Valet use. */
export function isLocalHost(hostname: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\]|.+\.localhost|.+\.test)$/i.test(hostname);
}

export function isLocalUrl(url: string): boolean {
  return URL.canParse(url) && isLocalHost(new URL(url).hostname);
}
