import { ProtocolError, ProtocolErrorCode, type Server } from '@modelcontextprotocol/server';
import { didYouMean } from '../core/text.ts';
import type { Prompt } from '../toolkit/resource.ts';

async function load(): Promise<Prompt[]> {
  return (await import('../tools/index.ts')).prompts;
}

export function servePrompts(server: Server): void {
  const invalid = (message: string): Error => new ProtocolError(ProtocolErrorCode.InvalidParams, message);

  server.setRequestHandler('prompts/list', async () => ({
    prompts: (await load()).map(({ name, description, arguments: args }) => ({ name, description, arguments: args })),
  }));

  server.setRequestHandler('prompts/get', async ({ params: { name, arguments: given = {} } }) => {
    const prompts = await load();
    const prompt = prompts.find((candidate) => candidate.name === name);
    if (!prompt)
      throw invalid(
        `There is no such prompt.${didYouMean(
          name,
          prompts.map((known) => known.name),
        )}`,
      );
    const missing = prompt.arguments.find((argument) => argument.required && !given[argument.name]);
    if (missing) throw invalid(`${name} needs the argument "${missing.name}": ${missing.description}`);
    const content = { type: 'text', text: prompt.text(given) } as const;
    return { description: prompt.description, messages: [{ role: 'user', content }] };
  });
}
