import { ToolError } from '../../../core/errors.ts';
import { indent, lines } from '../../../core/text.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { mountProblem, volumeProblem } from '../guards.ts';
import { isSharedMemory, type ComposeModel, type ComposeService } from './model.ts';

/** Keys that give a container power over the host, whatever their value. */
const PRIVILEGES = ['privileged', 'cap_add', 'devices', 'device_cgroup_rules', 'gpus', 'use_api_socket', 'provider'];
const NAMESPACES = ['network_mode', 'pid', 'ipc', 'uts', 'userns_mode', 'cgroup'];
const NOT_A_PATH = /^(?:[a-z-]+:\/\/|git@|service:|target:)/;

const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

function privilegesOf(service: ComposeService): string[] {
  const { build, deploy, post_start = [], pre_stop = [] } = service;
  const nested = {
    'deploy.resources.reservations.devices': deploy?.resources?.reservations?.devices,
    'a privileged hook': [...post_start, ...pre_stop].some((hook) => hook.privileged),
    'build.privileged': build?.privileged,
    'build.entitlements': build?.entitlements,
    'build.network: host': build?.network === 'host',
  };
  return [
    ...PRIVILEGES.filter((key) => isSet(service[key])),
    ...NAMESPACES.flatMap(
      (key) => /^host$|^container:.*/.exec(String(service[key]))?.map((to) => `${key}: ${to}`) ?? [],
    ),
    ...Object.entries(nested).flatMap(([name, value]) => (isSet(value) ? [name] : [])),
    ...(service.security_opt ?? [])
      .filter((one) => /unconfined|disable/.test(one))
      .map((one) => `security_opt: ${one}`),
    ...(service.volumes_from ?? []).filter((one) => one.startsWith('container:')).map((one) => `volumes_from: ${one}`),
  ].map((privilege) => `has ${privilege}`);
}

function hostNetworksOf(model: ComposeModel, service: ComposeService): string[] {
  return Object.keys(service.networks ?? {}).flatMap((key) => {
    const { name, driver = '' } = model.networks?.[key] ?? {};
    return name === 'host' || /^(?:host|macvlan|ipvlan)$/.test(driver)
      ? [`joins the host's network through ${key}`]
      : [];
  });
}

function hostPathsOf(workspace: Workspace, model: ComposeModel, service: ComposeService): string[] {
  const { volumes = [], secrets = [], configs = [], build } = service;
  const mounted = [
    ...volumes.filter((one) => ['bind', 'npipe'].includes(one.type) && !isSharedMemory(one)).map((one) => one.source),
    ...[...secrets, ...(build?.secrets ?? [])].map(({ source }) => model.secrets?.[source]?.file),
    ...configs.map(({ source }) => model.configs?.[source]?.file),
  ];
  const contexts = [build?.context, ...Object.values(build?.additional_contexts ?? {})];
  const check = (verb: string) => (source: string | undefined) => {
    const problem = source && mountProblem(workspace, source);
    return problem ? [`${verb} ${source}, which ${problem}`] : [];
  };
  return [
    ...mounted.flatMap(check('mounts')),
    ...contexts.filter((context) => !NOT_A_PATH.test(context ?? '')).flatMap(check('builds from')),
    ...volumes.flatMap(({ source = '' }) => volumeProblem(workspace, model.volumes?.[source]?.driver_opts ?? {}) ?? []),
  ];
}

/** What the guards refuse in these services, a sentence each. */
export function composeProblems(workspace: Workspace, model: ComposeModel, names: string[]): string[] {
  return names.flatMap((name) => {
    const service = model.services[name] ?? {};
    const all = [
      ...privilegesOf(service),
      ...hostNetworksOf(model, service),
      ...hostPathsOf(workspace, model, service),
    ];
    return all.map((problem) => `${name} ${problem}`);
  });
}

export function refusalOf(file: string, problems: string[]): ToolError | undefined {
  if (problems.length === 0) return undefined;
  const next = 'Change the file, or ask the user to start it in a terminal.';
  return new ToolError(lines(`Refused, nothing was started. In ${file}:`, indent(lines(problems)), next));
}
