// The JavaScript generators, behind one lazy import.
export { Draft } from './code/draft.ts';
export { builtWith, hostFor } from './code/host.ts';
export { UrlPath } from './code/url-path.ts';
export { planReactComponent } from '../../frameworks/react/component.ts';
export { planReactHook } from '../../frameworks/react/hook.ts';
export { planSingleFileComponent } from './components/single-file.ts';
export { planNextLayout, planNextPage } from '../../frameworks/next/page.ts';
export { planReactRoute } from './pages/react-route.ts';
