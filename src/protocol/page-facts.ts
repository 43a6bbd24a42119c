const NONE = {
  /** Selectors of what it lays over a page in development. No tool takes that for the app. */
  overlays: [] as string[],
  /** Selectors of debug panels, which can be used but are never audited. */
  debugBars: [] as string[],
  /** Selectors that only a development build matches, and names of globals that only one has. */
  devMarks: [] as string[],
  devGlobals: [] as RegExp[],
  /** URLs of the scripts that connect a page to its dev server. */
  devClients: [] as RegExp[],
  /** URLs of an overlay's scripts, whose requests are not the app's. */
  overlayScripts: [] as RegExp[],
  /** URLs that an overlay or hot reload asks for itself. */
  toolingRequests: [] as RegExp[],
  /** Its hot reload's WebSocket, as the URL and, a line each, the frames that opened it. */
  toolingSockets: [] as RegExp[],
  /** Paths where the dev server serves what it compiles, and those where the framework's own code runs from. */
  modulePaths: [] as RegExp[],
  runtimePaths: [] as RegExp[],
  /** Addresses of the scripts that hold only its own code, in a page or on the server. A debugger does not stop in them. */
  frameworkScripts: [] as RegExp[],
  /** The message or digest of what it throws to redirect or to wait, in a page or on the server. */
  controlFlow: [] as RegExp[],
  /** Endings of the components that it serves as modules. */
  moduleEndings: [] as string[],
  /** Content types of a stream that renders the page, which is not there until that ends. */
  renderStreams: [] as RegExp[],
  /** Attributes of a style tag that name its file. */
  styleFileAttributes: [] as string[],
  /** What it adds to a selector to scope it, and a CSS module's class with the written name as group 1. Both global. */
  scoping: [] as RegExp[],
  moduleClasses: [] as RegExp[],
  /** What marks a stylesheet as one that a tool fills with rules of its own. */
  styleGenerators: [] as { name: string; mark: RegExp }[],
  /** Response headers that hold a URL of the app, in lower case. */
  urlHeaders: [] as string[],
  /** Request headers, in lower case, that say which of a URL's functions is called. Group 1 of `id` is what edits leave alone. */
  actionHeaders: [] as { name: string; id: RegExp }[],
  /** Names of the IndexedDB databases that it keeps for itself. */
  databases: [] as RegExp[],
};

/** How frameworks show in a page. A tab may show any app, so the facts of all of them hold in every page. */
export type PageFacts = typeof NONE;

export function gatherPageFacts(frameworks: readonly { inPage?: Partial<PageFacts> }[]): PageFacts {
  const gather = (name: keyof PageFacts): unknown[] =>
    frameworks.flatMap<unknown>(({ inPage }) => inPage?.[name] ?? []);
  return Object.fromEntries(Object.keys(NONE).map((name) => [name, gather(name as keyof PageFacts)])) as PageFacts;
}

export function matchesAny(patterns: RegExp[], text: string): boolean {
  return patterns.some((pattern) => pattern.test(text));
}

/** Whether the path ends as that of a script or a component does. */
export function isModuleName(path: string, { moduleEndings }: PageFacts): boolean {
  return /\.[cm]?[jt]sx?$/.test(path) || moduleEndings.some((ending) => path.endsWith(ending));
}
