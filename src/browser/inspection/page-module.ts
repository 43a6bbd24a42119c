import { readFile } from 'node:fs/promises';
import { distFile } from '../../core/dist.ts';
import { ToolError } from '../../core/errors.ts';
import type { PageDriver } from '../driver.ts';

type Method<Methods, Name extends keyof Methods> = Methods[Name] extends (...args: infer Args) => infer Result
  ? { args: Args; result: Awaited<Result> }
  : never;

/** Code that a page is sent the first time that it needs it. It works through any driver. */
export class PageModule<Methods> {
  constructor(
    private readonly name: string,
    readonly script = (): Promise<string> => readFile(distFile(`${name}.js`), 'utf8'),
  ) {}

  /** Calls a method in the frame that holds `ref`, else in the main one. */
  async call<Name extends keyof Methods & string>(
    { driver, ref, heavy }: { driver: PageDriver; ref?: string; heavy?: boolean },
    method: Name,
    ...args: Method<Methods, Name>['args']
  ): Promise<Method<Methods, Name>['result']> {
    const call = { module: this.name, method, args, heavy };
    const reply =
      (await driver.call('callModule', ref, call)) ??
      (await driver.call('callModule', ref, { ...call, code: `void (() => {${await this.script()}\n})()` }));
    if (!reply) throw new ToolError(`The page did not take the ${this.name} code. Reload it, then try again.`);
    return reply.value as Method<Methods, Name>['result'];
  }
}
