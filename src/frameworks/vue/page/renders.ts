import { changesIn, FIRST_RENDER, type RenderTally } from '../../../page/inspect/render-tally.ts';
import { now } from '../../../page/natives.ts';
import { appsIn, instancesIn, ownerOf, rawOf, vueStep, type Instance, type Trigger } from './instance.ts';

/** Vue calls each of these with a component that it sets up, so that several copies of it can share a page. */
const SETTERS = '__VUE_INSTANCE_SETTERS__';

/** What its refs and data hold now, read without computing anything. */
function stateOf({ setupState, data }: Instance): object {
  const refs = Object.entries(rawOf(setupState) as Record<string, { __v_isRef?: boolean; _value?: unknown } | null>);
  return {
    ...rawOf(data),
    ...Object.fromEntries(refs.flatMap(([name, ref]) => (rawOf(ref)?.__v_isRef ? [[name, ref?._value]] : []))),
  };
}

/** Names a change inside an object, which no comparison of values shows. */
function causeOf({ target, key }: Trigger, instance: Instance): string[] {
  if (!target) return [];
  const holders = { state: { ...rawOf(instance.setupState), ...stateOf(instance) }, prop: rawOf(instance.props) };
  const field = typeof key === 'string' && !Array.isArray(target) ? `.${key}` : '';
  for (const [kind, values] of Object.entries(holders)) {
    const name = Object.entries(values).find(([, value]) => rawOf(value) === target)?.[0];
    if (name) return [`${kind} ${name}${field}`];
  }
  return field && field !== '.value' ? [`a change of …${field}`] : [];
}

/** Gives the function that undoes it. */
function watchRenders(instance: Instance, render: NonNullable<Instance['render']>, tally: RenderTally): () => void {
  const read = (): { props: object; state: object } => ({
    props: { ...rawOf(instance.props) },
    state: stateOf(instance),
  });
  let before = instance.isMounted ? read() : undefined;
  let trigger: Trigger = {};
  const noteTrigger = (event: Trigger): void => void (trigger = event);
  const listen = (): void => {
    if (instance.effect) instance.effect.onTrigger ??= noteTrigger;
  };
  function timed(this: unknown, ...args: unknown[]): unknown {
    const start = now();
    const tree = render.apply(this, args);
    const ms = now() - start;
    const after = read();
    const changes = before
      ? [...changesIn('state', before.state, after.state), ...changesIn('prop', before.props, after.props)]
      : [FIRST_RENDER];
    const causes = changes.length > 0 ? changes : causeOf(trigger, instance);
    tally.add(
      [instance.type, ownerOf(instance)?.type],
      ms,
      causes.length > 0 ? causes : ['its parent, a slot or a store'],
      () => ({
        step: vueStep(instance),
        writes: { tag: '', file: instance.type.__file },
      }),
    );
    [before, trigger] = [after, {}];
    listen();
    return tree;
  }
  instance.render = Object.assign(timed, render);
  listen();
  return () => {
    if (instance.render === timed) instance.render = render;
    if (instance.effect?.onTrigger === noteTrigger) instance.effect.onTrigger = undefined;
  };
}

export function recordRenders(tally: RenderTally): () => boolean {
  const watched = new Map<Instance, () => void>();
  const watch = (instance: Instance | null): void => {
    if (instance?.render && !watched.has(instance))
      watched.set(instance, watchRenders(instance, instance.render, tally));
  };
  const setters = ((window as { [SETTERS]?: unknown[] })[SETTERS] ??= []);
  setters.push(watch);
  for (const { root } of appsIn(document)) for (const instance of instancesIn(root)) watch(instance);
  return () => {
    setters.splice(setters.indexOf(watch), 1);
    for (const undo of watched.values()) undo();
    return [...watched.keys()].some(({ type }) => type.__file);
  };
}
