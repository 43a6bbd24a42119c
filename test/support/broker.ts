import { freePort, makeProject } from './projects.ts';

/** A broker of the test's own: a free port and a temporary token folder. It exits soon after its last agent. */
export async function brokerFlags() {
  const [port, folder] = [await freePort(), makeProject()];
  const flags = ['--ws-port', String(port), '--broker-dir', folder, '--broker-idle-ms', '5000'];
  return { port, folder, flags };
}
