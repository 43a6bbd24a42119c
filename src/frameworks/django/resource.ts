import path from 'node:path';
import { z } from 'zod';
import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import type { GeneratorContext } from '../../project/abilities/generators.ts';
import { probe } from '../../servers/booted-app.ts';
import { pascalCase, plural, snakeCase } from '../../workflows/generate/casing.ts';
import { assertNoneReserved, type ResourceGenerator, type ResourceRequest } from '../../workflows/generate/resource.ts';
import { moduleOutline, PythonModule, type ModuleOutline } from './python-module.ts';
import { adminCode, appConfigCode, modelCode, SAVE_JSON, urlPatterns, urlSegment, viewsCode } from './resource-code.ts';

const projectFacts = z.object({
  app: z.object({
    name: z.string(),
    label: z.string(),
    folder: z.string(),
    state: z.enum(['installed', 'uninstalled', 'missing', 'unusable']),
  }),
  modules: z.object({ models: moduleOutline, views: moduleOutline, urls: moduleOutline, admin: moduleOutline }),
  rootUrls: moduleOutline.nullable(),
  settings: moduleOutline.nullable(),
  /** The path under which the app's URLs are included already. */
  mount: z.string().nullable(),
  hasAdmin: z.boolean(),
  reserved: z.array(z.string()),
});

/** The generated views import these. */
const IMPORTED = ['View', 'ModelForm', 'Model', 'HttpResponse', 'JsonResponse'];

class DjangoResource {
  readonly notes: string[] = [];
  private readonly usesSingleQuotes: boolean;

  constructor(
    private readonly request: ResourceRequest,
    private readonly facts: z.infer<typeof projectFacts>,
    private readonly context: GeneratorContext,
  ) {
    const settings = facts.settings ? this.read(facts.settings.file) : '';
    this.usesSingleQuotes = settings.split("'").length > settings.split('"').length;
  }

  install(): void {
    const { app, settings } = this.facts;
    if (app.state === 'missing') {
      for (const file of ['__init__.py', 'migrations/__init__.py']) this.write(`${app.folder}/${file}`, '');
      this.write(`${app.folder}/apps.py`, this.styled(appConfigCode(app.name, pascalCase(app.name))));
    }
    if (app.state === 'installed') return;
    if (settings)
      this.edit(settings, (module) => module.addToList('INSTALLED_APPS', [this.styled(`"${app.name}"`)], 'last'));
    else this.notes.push(`Add "${app.name}" to INSTALLED_APPS: the list was not found.`);
  }

  writeCode(): void {
    const { name, fields } = this.request;
    const { modules, hasAdmin } = this.facts;
    this.define(modules.models, [name], modelCode(name, fields), (module) => module.import('django.db', 'models'));
    this.define(
      modules.views,
      [`${name}Form`, `${name}ListView`, `${name}DetailView`],
      viewsCode(name, fields),
      (module) => {
        module
          .import(undefined, 'json')
          .import('django.forms', 'ModelForm', 'model_to_dict')
          .import('django.http', 'HttpResponse', 'JsonResponse')
          .import('django.shortcuts', 'get_object_or_404')
          .import('django.utils.decorators', 'method_decorator')
          .import('django.views', 'View')
          .import('django.views.decorators.csrf', 'csrf_exempt')
          .import(this.sibling(modules.views, 'models'), name);
        if (!module.has('save_json')) module.append(this.styled(SAVE_JSON));
      },
    );
    if (hasAdmin) {
      this.define(modules.admin, [`${name}Admin`], adminCode(name, fields), (module) =>
        module.import('django.contrib', 'admin').import(this.sibling(modules.admin, 'models'), name),
      );
    }
    if (modules.urls.names.includes(`${name}ListView`)) return;
    this.edit(modules.urls, (module) =>
      module
        .import('django.urls', 'path')
        .import(this.sibling(modules.urls, 'views'), `${name}DetailView`, `${name}ListView`)
        .addToList(
          'urlpatterns',
          urlPatterns(name).map((pattern) => this.styled(pattern)),
          'first',
        ),
    );
  }

  /** Gives the path that the app's URLs are under. They go first, ahead of any catch-all. */
  wire(): string | undefined {
    const { app, mount, rootUrls } = this.facts;
    if (mount) return mount;
    const entry = this.styled(`path("", include("${app.name}.urls"))`);
    if (this.request.wireRoutes && rootUrls?.lists.urlpatterns) {
      this.edit(rootUrls, (module) =>
        module.import('django.urls', 'include', 'path').addToList('urlpatterns', [entry], 'first'),
      );
      return '/';
    }
    this.notes.push(`Not wired in. Add to urlpatterns in ${rootUrls?.file ?? 'the root URLconf'}: ${entry}`);
    return undefined;
  }

  /** Code that is there as it would be written is left alone; anything else of those names is refused. */
  private define(
    outline: ModuleOutline,
    names: string[],
    code: string,
    prepare: (module: PythonModule) => unknown,
  ): void {
    const styled = this.styled(code);
    if (this.read(outline.file).replaceAll('\r\n', '\n').includes(styled)) return;
    const taken = names.find((name) => outline.names.includes(name));
    if (taken)
      throw new ToolError(
        `${taken} already exists in ${this.inWorkspace(outline.file)}, so nothing was changed. Edit it, or choose another name.`,
      );
    this.edit(outline, (module) => {
      prepare(module);
      module.append(styled);
    });
  }

  private edit(outline: ModuleOutline, change: (module: PythonModule) => unknown): void {
    const module = new PythonModule(outline, this.read(outline.file));
    change(module);
    this.write(outline.file, module.text);
  }

  private sibling({ file }: ModuleOutline, name: string): string {
    return `${file.endsWith('/__init__.py') ? '..' : '.'}${name}`;
  }

  private styled(code: string): string {
    return this.usesSingleQuotes ? code.replaceAll('"', "'") : code;
  }

  private read(file: string): string {
    const { changes } = this.context;
    return changes.exists(this.inWorkspace(file)) ? changes.text(this.inWorkspace(file)) : '';
  }

  private write(file: string, text: string): void {
    this.context.changes.write(this.inWorkspace(file), text);
  }

  private inWorkspace(file: string): string {
    return path.posix.join(this.context.pkg.dir.relative, file);
  }
}

const djangoResource: ResourceGenerator = async (request, context) => {
  const { name, fields } = request;
  const input = {
    app: request.app,
    defaultApp: plural(snakeCase(name)),
    names: [name, ...fields.map((field) => field.name)],
  };
  const facts = projectFacts.parse(await probe(context.app, context.pkg, 'django_project.py', input, context.call));
  assertNoneReserved('Django', [...facts.reserved, ...IMPORTED.filter((one) => one === name)]);
  if (facts.app.state === 'unusable') {
    const shown = JSON.stringify(clip(facts.app.name, 80));
    throw new ToolError(
      `${shown} is none of the project's apps, and Python cannot give a new one that name. Pass another as app.`,
    );
  }
  const resource = new DjangoResource(request, facts, context);
  resource.install();
  resource.writeCode();
  const mount = resource.wire();
  return {
    path: mount && `${mount}${urlSegment(name)}/`,
    notes: resource.notes,
    migrate: `python manage.py makemigrations ${facts.app.label} && python manage.py migrate`,
  };
};

export default djangoResource;
