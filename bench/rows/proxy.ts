import { once } from 'node:events';
import path from 'node:path';
import { execa } from 'execa';
import { freePort } from '../../test/support/files.ts';
import { firstGroup } from '../contenders/contender.ts';
import { peerModules } from '../contenders/index.ts';
import { startOurs } from '../contenders/ours.ts';
import { assertHolds, inTurn } from '../measure.ts';
import { amount, figuresText, type Row } from '../row.ts';
import { afterwards, scratchFolder } from '../scratch.ts';

const LOAD = ['--connections', '10', '--duration', '3', '--json'];

const UPSTREAM = `const body = JSON.stringify('x'.repeat(1022));
const handle = (_, response) => response.setHeader('content-type', 'application/json').end(body);`;

const baseline = (target: string): string => `import { createProxyServer } from 'http-proxy-3';
const proxy = createProxyServer({ target: '${target}', agent: new http.Agent({ keepAlive: true }) });
const handle = (request, response) => proxy.web(request, response, {}, () => response.destroy());`;

/** Runs a server in a process of its own, and gives its origin. `code` defines `handle`. */
async function serve(code: string, cwd: string): Promise<string> {
  const listen = `const server = http.createServer(handle).listen(0, '127.0.0.1', () => console.log(server.address().port));`;
  const program = `import http from 'node:http';\n${code}\n${listen}`;
  const child = execa(process.execPath, ['--input-type=module', '-e', program], { cwd, reject: false });
  afterwards(() => child.kill());
  const [port] = await Promise.race([
    once(child.stdout, 'data'),
    child.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return `http://127.0.0.1:${Number(port)}`;
}

async function requestsASecond(url: string, modules: string): Promise<number> {
  const { stdout } = await execa(path.join(modules, '.bin/autocannon'), [...LOAD, url]);
  const result = JSON.parse(stdout) as { requests: { average: number }; non2xx: number; errors: number };
  if (result.non2xx + result.errors > 0) throw new Error(`${url} failed ${result.non2xx + result.errors} requests.`);
  return result.requests.average;
}

export async function proxy(): Promise<Row[]> {
  const modules = await peerModules();
  const targetUrl = await serve(UPSTREAM, modules);
  const ownBroker = ['--ws-port', String(await freePort()), '--broker-dir', scratchFolder()];
  const session = await startOurs(scratchFolder(), ownBroker);
  const started = await session.call('proxy', { action: 'start', targetUrl });
  const proxies = [
    { name: 'web-dev-mcp', url: `http://127.0.0.1:${firstGroup(/at http:\/\/[\w.]+:(\d+)/, started)}/api/item` },
    { name: 'http-proxy-3', url: `${await serve(baseline(targetUrl), modules)}/api/item` },
  ];
  const [own, ...others] = await inTurn(proxies, { rounds: 5 }, ({ url }) => requestsASecond(url, modules));
  assertHolds(await session.call('proxylog'), '/api/item');
  const ratio = (own?.[1] ?? NaN) / (others[0]?.[1] ?? NaN);
  const [ours, theirs] = [amount(own?.[1] ?? NaN, 'a second'), figuresText(others, 'a second')];
  return [{ work: 'Proxy, 1 KiB replies, logging on', ours, others: theirs, ratio, target: '≥ 1×', ok: ratio >= 1 }];
}
