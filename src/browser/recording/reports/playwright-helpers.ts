/** Functions for the end of an exported test, which gets those that it calls. */
export const HELPERS = {
  watch: `/** Collects the page's errors, and waits for what it has asked its servers. */
function watch(page: Page) {
  const errors: string[] = [];
  const pending = new Set<Request>();
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource')) errors.push(message.text());
  });
  page.on('request', (request) => {
    if (['document', 'script', 'fetch', 'xhr'].includes(request.resourceType())) pending.add(request);
  });
  page.on('response', (response) => {
    if (response.status() >= 400 && !response.url().endsWith('/favicon.ico')) errors.push(\`\${response.url()} \${response.status()}\`);
  });
  page.on('requestfinished', (request) => pending.delete(request));
  page.on('requestfailed', (request) => {
    pending.delete(request);
    if (!/abort|cancel/i.test(request.failure()?.errorText ?? '')) errors.push(\`\${request.url()} failed\`);
  });
  async function settle() {
    const deadline = Date.now() + 5000;
    for (let quiet = 0; quiet < 3 && Date.now() < deadline; quiet = pending.size > 0 ? 0 : quiet + 1) {
      await page.waitForTimeout(50);
    }
    // What is still open by now is a stream, and must not hold up the next wait too.
    pending.clear();
    await page.evaluate('new Promise((idle) => (window.requestIdleCallback ?? setTimeout)(idle, { timeout: 2000 }))').catch(() => {});
  }
  return { errors, settle };
}`,
  expectTrue: `async function expectTrue(page: Page, condition: string, timeout = 5000) {
  await expect(async () => expect(await page.evaluate(condition)).toBeTruthy()).toPass({ timeout });
}`,
  noteUnless: `/** A check that is false is noted in the report, and does not fail the test. */
async function noteUnless(page: Page, condition: string, description: string) {
  if (!(await page.evaluate(condition))) test.info().annotations.push({ type: 'false check', description });
}`,
  submit: `async function submit(field: Locator) {
  if (await field.evaluate((element) => element.matches('input'))) await field.press('Enter');
  else await field.evaluate((element) => element.closest('form')?.requestSubmit());
}`,
  upload: `/** Paths are relative to the folder that the test is run from. */
async function upload(control: Locator, files: string[]) {
  if (await control.evaluate((element) => element.matches('input[type=file]'))) return control.setInputFiles(files);
  await control.hover();
  const opened = control.page().waitForEvent('filechooser', { timeout: 3000 }).catch(() => undefined);
  await control.click();
  const chooser = await opened;
  await (chooser ? chooser.setFiles(files) : control.drop({ files }));
}`,
  drag: `/** Pauses as a hand does: a drag may start only after a hold, and count only once the item has landed. */
async function drag(item: Locator, target: Locator) {
  const page = item.page();
  await item.hover();
  const from = (await item.boundingBox())!;
  await page.mouse.down();
  await page.waitForTimeout(600);
  await page.mouse.move(from.x + from.width / 2 + 8, from.y + from.height / 2 + 8, { steps: 2 });
  await target.scrollIntoViewIfNeeded();
  const to = (await target.boundingBox())!;
  const [x, y] = [to.x + to.width / 2 + Math.sign(to.x - from.x), to.y + to.height / 2 + Math.sign(to.y - from.y)];
  await page.mouse.move(x, y, { steps: 8 });
  await page.waitForTimeout(300);
  await page.mouse.move(x, y);
  await page.mouse.up();
  await page.waitForTimeout(600);
}`,
  slide: `async function slide(slider: Locator, wanted: number) {
  const gap = async () => wanted - Number(await slider.getAttribute('aria-valuenow'));
  const direction = Math.sign(await gap());
  while ((await gap()) * direction > 0) await slider.press(direction > 0 ? 'ArrowRight' : 'ArrowLeft');
}`,
};
