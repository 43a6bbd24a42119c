import { z } from 'zod';
import { flag, word } from '../../toolkit/arguments.ts';

/** What every browser tool takes. Only `browser_navigate` lists `tab`, which saves tokens on the others. */
export const tabScope = {
  tab: z.string().min(1).max(100).optional().describe('Any name opens an isolated tab; every browser tool takes it'),
  message: z.string().max(2000).optional().describe('Narration for a person watching'),
};

export const TAB_SCOPE: ['tab', 'message'] = ['tab', 'message'];

export const trace = flag.describe('Tell which app functions ran, with values');

export const selector = word;

/** For the one or two tools from which an agent learns the syntax. */
export const explainedSelector = word.describe('e12, button "Save", text=, label=, testid= or CSS');

const pixels = z.int().min(50).max(10_000).optional();

export const emulation = {
  device: word.optional().describe('e.g. mobile'),
  width: pixels,
  height: pixels,
  colorScheme: z.enum(['light', 'dark']).optional(),
  permissions: z.array(z.string().max(50)).max(30).optional().describe('e.g. clipboard'),
  geolocation: z.object({ latitude: z.number().min(-90).max(90), longitude: z.number().min(-180).max(180) }).optional(),
  locale: z.string().min(1).max(100).optional(),
  timezone: z.string().min(1).max(100).optional(),
  offline: flag,
};

export const dialogAnswer = {
  dialog: z.enum(['accept', 'dismiss']).optional(),
  dialogText: z.string().max(10_000).optional(),
};

const LONGEST_BODY = 5_000_000;

/** Text, or a JSON value given as it is. */
export const textOrJson = z
  .union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
  .transform((given) => (typeof given === 'string' ? given : JSON.stringify(given)))
  .refine((text) => text.length <= LONGEST_BODY, `at most ${LONGEST_BODY} characters`);

export const httpMethod = z.string().regex(/^[a-z]{3,10}$/i, 'an HTTP method, such as POST');
