import { afterAll, beforeAll, describe, expect, test } from 'vitest';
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
    test.each(Object.entries(setting.situations))('%s', async (_name, situation) => {
      await expect(situation(scene)).resolves.toBeUndefined();
    });
  });
}
