import type { features } from 'web-features';
import { rank } from '../rank.ts';
import type { Section } from '../section.ts';
import { keyTerms } from '../terms.ts';

type Feature = Extract<(typeof features)[string], { kind: 'feature' }>;
type Status = Pick<Feature['status'], 'baseline' | 'baseline_low_date' | 'support'>;

export interface BrowserSupport {
  /** The feature's name, or the compatibility key of the part of it that was asked about. */
  feature: string;
  description: string;
  baseline: 'widely available' | 'newly available' | 'limited';
  /** When the last of the core browsers gained it. */
  since?: string;
  /** The first version with it, or null. */
  browsers: Record<string, string | null>;
  discouraged?: string;
}

const BROWSERS = ['chrome', 'edge', 'firefox', 'safari', 'chrome_android', 'firefox_android', 'safari_ios'] as const;

async function allFeatures(): Promise<Feature[]> {
  const data = await import('web-features');
  return Object.values(data.features).filter((feature) => feature.kind === 'feature');
}

function supportOf(feature: Feature, key?: string): BrowserSupport {
  const status: Status = (key ? feature.status.by_compat_key?.[key] : undefined) ?? feature.status;
  return {
    feature: key ?? feature.name,
    description: feature.description,
    baseline: status.baseline ? (status.baseline === 'high' ? 'widely available' : 'newly available') : 'limited',
    since: status.baseline_low_date,
    browsers: Object.fromEntries(BROWSERS.map((browser) => [browser, status.support[browser] ?? null])),
    discouraged: feature.discouraged?.reason,
  };
}

/** By the compatibility key that an MDN page names, such as `css.selectors.has`. */
export async function supportByKey(key: string): Promise<BrowserSupport | undefined> {
  const feature = (await allFeatures()).find(({ status }) => status.by_compat_key?.[key]);
  return feature && supportOf(feature, key);
}

/** The features, or single parts of them, that hold every word of the query. */
export async function supportByQuery(query: string, limit: number): Promise<BrowserSupport[]> {
  const subject = query.replace(
    /\b(?:browsers?|support(?:ed)?|compatibility|baseline|can i use|prototype|css|html|javascript|js)\b/gi,
    ' ',
  );
  const terms = keyTerms(subject);
  const meanings = new Map<Section, [Feature, string?]>();
  for (const feature of await allFeatures()) {
    meanings.set({ file: '', line: 1, trail: [feature.name], text: feature.description }, [feature]);
    for (const key of feature.compat_features ?? []) {
      meanings.set({ file: '', line: 1, trail: key.split('.').slice(1), text: '', weight: 0.4 }, [feature, key]);
    }
  }
  const ranked = await rank([...meanings.keys()], subject);
  const holdsAll = ({ trail, text }: Section): boolean => {
    const held = keyTerms(`${trail.join(' ')} ${text}`);
    return terms.every((term) => held.includes(term));
  };
  const matches = ranked.filter(({ section }) => holdsAll(section));
  const chosen = new Map<Feature, BrowserSupport>();
  for (const { section } of matches.filter(({ score }) => score >= (matches[0]?.score ?? 0) / 2)) {
    const [feature, key] = meanings.get(section) ?? [];
    if (feature && !chosen.has(feature)) chosen.set(feature, supportOf(feature, key));
  }
  return [...chosen.values()].slice(0, limit);
}
