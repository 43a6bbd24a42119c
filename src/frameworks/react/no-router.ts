import { drafted } from '../../workflows/generate/code/drafted.ts';

export default drafted((draft): never => {
  throw draft.notUnderstood(
    `${draft.pkg.name} has no router: install one with add_dependency {packages: ["react-router"]}.`,
    `<BrowserRouter>\n  <Routes>\n    <Route path="/" element={<App />} />\n  </Routes>\n</BrowserRouter>\n// around the app, then repeat this call`,
  );
});
