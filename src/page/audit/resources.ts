import facts from 'virtual:facts';
import type { AuditFault } from '../../protocol/audit.ts';
import { isModuleName, matchesAny } from '../../protocol/page-facts.ts';
import { clip } from '../dom/text.ts';
import { queryAll } from '../dom/tree.ts';
import { subjectOf } from '../inspect/provenance.ts';

const SLOW_MS = 1000;
const HEAVY_BYTES = 500_000;
const WASTEFUL_BYTES = 100_000;
const MOST = 5;

/** What a dev server compiles on demand and serves unminified. */
function isDevAsset(url: string): boolean {
  const path = url.replace(/\?.*/s, '');
  return (
    /\/(?:node_modules|src)\b|\.(?:s?css|svg|ico|woff2?)$/.test(path) ||
    matchesAny(facts.modulePaths, path) ||
    isModuleName(path, facts)
  );
}

export function isDevBuild(): boolean {
  return (
    document.querySelector(facts.devMarks.join()) !== null ||
    Object.keys(window).some((name) => matchesAny(facts.devGlobals, name))
  );
}

export function resources(): PerformanceResourceTiming[] {
  return (performance.getEntriesByType('resource') as PerformanceResourceTiming[]).filter(
    ({ name }) => !name.includes('/__webdev/'),
  );
}

const kilobytes = (bytes: number): string => `${Math.round(bytes / 1000)} KB`;

/** Requests that are slow or heavy, and images far larger than they are shown. */
export function resourceFaults(): AuditFault[] {
  const isDev = isDevBuild();
  const users = queryAll('img,script[src],link[href],video,iframe') as (HTMLImageElement & HTMLLinkElement)[];
  const faults = resources().flatMap((entry) => {
    const { name, responseEnd, requestStart, startTime, encodedBodySize: bytes } = entry;
    const user = users.find(({ currentSrc, src, href }) => (currentSrc || src || href) === name);
    const isImage = user?.localName === 'img' && !/\.svg\b/.test(name);
    const isCompiled = isDev && isDevAsset(name) && !/^(?:fetch|xmlhttprequest)$/.test(entry.initiatorType);
    const ms = Math.round(responseEnd - (requestStart || startTime));
    const isOversized = isImage && bytes > WASTEFUL_BYTES && user.width > 0 && user.naturalWidth > 3 * user.width;
    const problems = [
      ms > SLOW_MS && !isCompiled && `took ${ms} ms`,
      (isOversized || (bytes > HEAVY_BYTES && (isImage || !isCompiled))) && `is ${kilobytes(bytes)}`,
      isOversized && `is ${user.naturalWidth} px wide but shown at ${user.width}`,
    ].filter(Boolean);
    const shown = clip(name.replace(location.origin, ''), 100);
    return problems.length > 0
      ? [
          {
            user,
            cost: ms + bytes / 1000,
            code: ms > SLOW_MS ? 'slow-resource' : 'heavy-resource',
            message: `${shown} ${problems.join(', ')}`,
          },
        ]
      : [];
  });
  return faults
    .sort((a, b) => b.cost - a.cost)
    .slice(0, MOST)
    .map(({ user, code, message }, index) => ({
      code,
      message,
      element: user && subjectOf(user),
      more: index === 0 ? Math.max(faults.length - MOST, 0) : 0,
    }));
}
