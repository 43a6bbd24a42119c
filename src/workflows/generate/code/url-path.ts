import { ToolError } from '../../../core/errors.ts';
import { clip } from '../../../core/text.ts';
import type { FoundRoute } from '../../../project/abilities/routes.ts';
import { fromBrackets, isGroup, joinPath } from '../../routes/route-path.ts';
import { pascalCase } from '../casing.ts';
import { isVariableName } from './names.ts';

export interface Segment {
  kind: 'text' | 'parameter' | 'rest' | 'group';
  name: string;
  optional?: boolean;
}

const MAX_SEGMENTS = 20;

function segmentOf(written: string): Segment {
  if (isGroup(written) && /^\([\w-]+\)$/.test(written)) return { kind: 'group', name: written };
  if (/^[\p{L}\p{N}][\p{L}\p{N}_.~-]{0,99}$|^\.well-known$/u.test(written)) return { kind: 'text', name: written };
  const spelled = fromBrackets(written)
    .replace(/^\{(\w+\??)\}$|^\$(\w+)$/, ':$1$2')
    .replace(/^\$$/, '*');
  const [, mark, name = '', optional] = /^([:*])(\w*)(\?)?$/.exec(spelled) ?? [];
  if (mark === '*' && (name === '' || isVariableName(name)))
    return { kind: 'rest', name: name || 'rest', optional: Boolean(optional) };
  if (mark === ':' && isVariableName(name)) return { kind: 'parameter', name, optional: Boolean(optional) };
  throw new ToolError(
    `${JSON.stringify(clip(written, 80))} cannot be part of a route. Write a URL path like /users/:id or /docs/*slug.`,
  );
}

/** A route as a caller wrote it, in any router's spelling. Whatever passes can stand in code and in a file name. */
export class UrlPath {
  private constructor(readonly segments: Segment[]) {}

  static parse(text: string): UrlPath {
    const path = new UrlPath(text.split('/').filter(Boolean).map(segmentOf));
    const names = path.parameters.map(({ name }) => name);
    const repeated = names.find((name, index) => names.indexOf(name) < index || name === 'params');
    if (repeated) throw new ToolError(`The parameter "${repeated}" is repeated or reserved. Give it another name.`);
    if (path.segments.slice(0, -1).some(({ kind }) => kind === 'rest')) {
      throw new ToolError('A catch-all has to be the last part of a route. Remove what follows it.');
    }
    if (path.segments.length > MAX_SEGMENTS) throw new ToolError(`A route may have ${MAX_SEGMENTS} parts at most.`);
    return path;
  }

  /** The segments that show in a URL. */
  get visible(): Segment[] {
    return this.segments.filter(({ kind }) => kind !== 'group');
  }

  get parameters(): Segment[] {
    return this.segments.filter(({ kind }) => kind === 'parameter' || kind === 'rest');
  }

  /** As route_map spells it: `/users/:id`, `/docs/*slug?`. */
  get text(): string {
    return this.spelled(({ name }) => `*${name}`, true);
  }

  /** `/users/:id/edit` gives `UsersDetailEdit`. */
  get name(): string {
    const words = this.visible.map(({ kind, name }) => (kind === 'text' ? pascalCase(name) : 'Detail'));
    const isCatchAll = this.visible.length === 1 && this.visible[0]?.kind === 'rest';
    return isCatchAll ? 'NotFound' : words.join('').replace(/^(?=\d)/, 'Route') || 'Home';
  }

  /** With `:id` for a parameter, and a catch-all as `rest` writes it. */
  spelled(rest: (segment: Segment) => string, marksOptionalRest = false): string {
    const spell = (segment: Segment): string => {
      const mark = segment.optional ? '?' : '';
      if (segment.kind === 'rest') return rest(segment) + (marksOptionalRest ? mark : '');
      return segment.kind === 'text' ? segment.name : `:${segment.name}${mark}`;
    };
    return joinPath(...this.visible.map(spell));
  }

  /** What follows a leading path such as `/users/:userId`, or undefined if this path does not begin with it. */
  after(prefix: string): UrlPath | undefined {
    const leading = prefix.split('/').filter(Boolean);
    const own = this.text.split('/').filter(Boolean);
    return leading.every((part, index) => part === own[index])
      ? new UrlPath(this.visible.slice(leading.length))
      : undefined;
  }

  under(prefix: string): UrlPath {
    const leading = prefix.split('/').filter(Boolean);
    return this.after(prefix) ? this : new UrlPath([...leading.map(segmentOf), ...this.segments]);
  }

  /** How many leading segments it shares with another path. */
  shared(other: string): number {
    const parts = other.split('/').slice(1);
    const own = this.text.split('/').slice(1);
    const differing = own.findIndex((part, index) => part !== parts[index]);
    return differing < 0 ? own.length : differing;
  }

  /** Refuses if a route answers the same URLs, whatever its parameters are called. No `methods` means any. */
  assertFree(routes: FoundRoute[], methods?: string[]): void {
    const shape = (path: string): string => path.replace(/([:*])\w*\??/g, '$1');
    for (const route of routes.filter(({ path }) => shape(path) === shape(this.text))) {
      const method = methods?.find((wanted) => route.methods.includes(wanted) || route.methods.includes('ALL'));
      if (methods && !method) continue;
      const subject = method ? `${method} ${route.path}` : route.path;
      throw new ToolError(`${subject} already exists at ${route.file}:${route.line}. Edit it, or choose another path.`);
    }
  }

  /** Whether a router that takes the first match would give this path's URLs to the other route. */
  isHiddenBy(other: string): boolean {
    const [own, parts] = [this.text.split('/'), other.split('/')];
    const wildcard = parts.findIndex((part) => /^\{?\*|^\(\.\*\)/.test(part));
    const fixed = wildcard < 0 ? parts : parts.slice(0, wildcard);
    const fits = fixed.every((part, index) => part === own[index] || (part.startsWith(':') && own[index]));
    return fits && (wildcard >= 0 || parts.length === own.length);
  }
}

/** A segment as Next and Nuxt name its folder. */
export function inBrackets({ kind, name, optional }: Segment): string {
  if (kind === 'text' || kind === 'group') return name;
  const inner = `[${kind === 'rest' ? '...' : ''}${name}]`;
  return optional ? `[${inner}]` : inner;
}
