import { afterAll, beforeAll, describe, test } from 'vitest';
import { makeProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { stage, type Scene, type Setting } from './setting.ts';

/** Makes a test of each situation. */
export function play(settings: Setting[]) {
  describe.each(settings)('$name', (setting) => {
    let scene: Scene;
    beforeAll(async () => {
      scene = await stage(setting, (files, app) => (app ? copyOf(app, files) : makeProject(files)));
    });
    afterAll(() => scene?.close());
    // oxlint-disable-next-line vitest/expect-expect -- a situation asserts with node:assert
    test.each(Object.entries(setting.situations))('%s', (_name, situation) => situation(scene));
  });
}
