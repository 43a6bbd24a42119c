// What bundlers make of code: its addresses and its names. One bundler serves many frameworks, and the probe in an app
// needs this too, where there is no list of frameworks.

/** Addresses of a bundler's own runtime. */
export const BUNDLER_RUNTIME = /turbopack(%5D|\])?[-_]|\/@(vite|react-refresh|id)/;

/** How the address begins of a module that is no file or URL of its own. For use inside a pattern. */
export const MODULE_SCHEME = 'webpack';

/** Whether the address is that of such a module. */
export function isBundledModule(url: string): boolean {
  return /^webpack(?:-internal)?:/.test(url);
}

/** Such a module ran in an `eval`, so its lines are not those of the file that it names. */
export function isEvaluated(location: string): boolean {
  return location.includes('webpack-internal:///') || /^webpack:\/\/.*\?$/.test(location);
}

/** The path in `webpack://app/./src/a.js`, `webpack-internal:///(rsc)/./app/a.tsx` or `turbopack:///[project]/app/a.tsx`. */
export function pathInBundle(location: string): string | undefined {
  return /[\w-]+:\/\/[^/]*\/(?:\[project\]\/|\([\w-]+\)\/(?=\.))?(.*)$/s.exec(location)?.[1];
}

/** Only the function that wraps a module has such a parameter. */
export function isWrapperParam(name: string): boolean {
  return /^__(?:turbopack|webpack|unused|vite)/.test(name);
}

/** Whether code begins with a call of a bundler's helper. One that keeps a name or stands for an import is the user's call. */
export function callsHelper(code: string): boolean {
  return /^(?:\(0, ?)?__(?!name\b|TURBOPACK|vi(?:te_ssr)?_import)/.test(code);
}

/** Hot reload puts such a function at the head of each module. */
export function isRefreshHook(name: string): boolean {
  return /^\$Refresh(?:Reg|Sig)\$$/.test(name);
}
