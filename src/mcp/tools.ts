import {
  inputRequired,
  inputResponse,
  type CallToolResult,
  type InputRequiredResult,
  type Server,
  type ServerContext,
  type Tool as ListedTool,
} from '@modelcontextprotocol/server';
import type { Caller } from '../core/call.ts';
import type { Dispatcher } from '../toolkit/dispatcher.ts';
import type { Host } from '../toolkit/host.ts';
import { isAsking, type Asking, type CallContext, type Reply } from '../toolkit/reply.ts';
import type { Card } from '../toolkit/roster.ts';
import { capabilitiesOf, settleRoot } from './client-root.ts';

function listing({ name, description, effect, schema }: Card, structured: boolean): ListedTool {
  return {
    name,
    description,
    inputSchema: { ...schema, type: 'object' } as ListedTool['inputSchema'],
    ...(structured && { outputSchema: { type: 'object' } }),
    annotations:
      effect === 'read' ? { readOnlyHint: true } : { readOnlyHint: false, destructiveHint: effect === 'destructive' },
  };
}

function toolResult({ text, data, images = [], isError }: Reply, structured: boolean): CallToolResult {
  const result: CallToolResult = { content: [{ type: 'text', text }], ...(isError && { isError }) };
  // Clients drop or reject an image that comes with structuredContent; the data then has its path.
  if (structured && data) return { ...result, structuredContent: data as Record<string, unknown> };
  for (const { bytes, mimeType } of images)
    result.content.push({ type: 'image', mimeType, data: bytes.toString('base64') });
  return result;
}

/** The state is an unguessable handle to a call that waits in this process, so a retry never repeats its work. */
function samplingRequest({ question, questionId }: Asking): InputRequiredResult {
  const answer = inputRequired.createMessage({
    systemPrompt: question.system,
    messages: [{ role: 'user', content: { type: 'text', text: question.prompt } }],
    maxTokens: question.maxTokens,
  });
  return inputRequired({ inputRequests: { answer }, requestState: questionId });
}

function sampledText({ mcpReq }: ServerContext): string | undefined {
  const response = inputResponse(mcpReq.inputResponses, 'answer');
  if (response.kind !== 'sampling') return undefined;
  return [response.result.content]
    .flat()
    .flatMap((block) => (block.type === 'text' ? block.text : []))
    .join('\n');
}

function progressReporter({ mcpReq }: ServerContext, host: Host): CallContext['progress'] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (text) => {
    const params = { progressToken, progress: ++progress, message: host.appIfOpen()?.redactor.masker().text(text) };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}

export function serveTools(server: Server, dispatcher: Dispatcher, caller: Caller): void {
  const { host } = dispatcher;
  server.setRequestHandler('tools/list', () => ({
    tools: host.listed.map((card) => listing(card, host.structured)),
  }));
  server.setRequestHandler('tools/call', async ({ params }, request) => {
    const rootsRequest = await settleRoot(host, server, request);
    if (rootsRequest) return rootsRequest;
    const context: CallContext = {
      caller,
      signal: request.mcpReq.signal,
      progress: progressReporter(request, host),
      canSample: capabilitiesOf(server, request).sampling !== undefined,
    };
    const questionId = request.mcpReq.requestState<string>();
    const outcome = await (questionId
      ? dispatcher.answer(questionId, sampledText(request), context)
      : dispatcher.call(params.name, params.arguments, context));
    return isAsking(outcome) ? samplingRequest(outcome) : toolResult(outcome, host.structured);
  });
}
