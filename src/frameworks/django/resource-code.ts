import { kebabCase, plural, snakeCase } from '../../workflows/generate/casing.ts';
import type { Field, FieldType } from '../../workflows/generate/fields.ts';

const COLUMNS: Record<FieldType, [className: string, ...options: string[]]> = {
  string: ['CharField', 'max_length=255'],
  text: ['TextField'],
  integer: ['IntegerField'],
  decimal: ['DecimalField', 'max_digits=10', 'decimal_places=2'],
  boolean: ['BooleanField'],
  date: ['DateField'],
  datetime: ['DateTimeField'],
  json: ['JSONField'],
};

function column({ name, type, nullable }: Field): string {
  const [className, ...options] = COLUMNS[type];
  const absent = nullable ? ['null=True', 'blank=True'] : type === 'boolean' ? ['default=False'] : [];
  return `    ${name} = models.${className}(${[...options, ...absent].join(', ')})`;
}

const quotedList = (names: string[]): string => `[${names.map((name) => `"${name}"`).join(', ')}]`;

export function modelCode(model: string, fields: Field[]): string {
  const title = fields.find(({ type, nullable }) => type === 'string' && !nullable);
  return `class ${model}(models.Model):
${fields.map(column).join('\n')}
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self):
        return ${title ? `self.${title.name}` : `f"${model} {self.pk}"`}`;
}

export function adminCode(model: string, fields: Field[]): string {
  const short = fields.filter(({ type }) => type !== 'text' && type !== 'json').slice(0, 4);
  return `@admin.register(${model})
class ${model}Admin(admin.ModelAdmin):
    list_display = ${quotedList(['id', ...short.map(({ name }) => name)])}`;
}

/** One for all the resources of a module. */
export const SAVE_JSON = `def save_json(request, form_class, instance=None):
    # Another site cannot make a browser send this type, so no CSRF token is needed.
    if request.content_type != "application/json":
        return JsonResponse({"error": "Send application/json."}, status=415)
    try:
        sent = json.loads(request.body).items()
    except (ValueError, AttributeError):
        return JsonResponse({"error": "Send a JSON object."}, status=400)
    data = model_to_dict(instance) if instance else {}
    for name, value in sent:
        # A form reads text.
        data[name] = value if isinstance(value, (str, type(None))) else json.dumps(value)
    form = form_class(data, instance=instance)
    if not form.is_valid():
        return JsonResponse({"errors": form.errors}, status=400)
    saved = form.save()
    record = type(saved).objects.values().get(pk=saved.pk)
    return JsonResponse(record, status=200 if instance else 201)`;

export function viewsCode(model: string, fields: Field[]): string {
  // Left alone, a form stores an absent text as "".
  const texts = fields
    .filter(({ type, nullable }) => type === 'text' && nullable)
    .map(({ name }) => `    ${name} = ${model}._meta.get_field("${name}").formfield(empty_value=None)\n`);
  return `class ${model}Form(ModelForm):
${texts.join('')}${texts.length > 0 ? '\n' : ''}    class Meta:
        model = ${model}
        fields = ${quotedList(fields.map(({ name }) => name))}


@method_decorator(csrf_exempt, name="dispatch")
class ${model}ListView(View):
    def get(self, request):
        return JsonResponse(list(${model}.objects.order_by("pk").values()), safe=False)

    def post(self, request):
        return save_json(request, ${model}Form)


@method_decorator(csrf_exempt, name="dispatch")
class ${model}DetailView(View):
    def get(self, request, pk):
        return JsonResponse(get_object_or_404(${model}.objects.values(), pk=pk))

    def patch(self, request, pk):
        return save_json(request, ${model}Form, get_object_or_404(${model}, pk=pk))

    put = patch

    def delete(self, request, pk):
        get_object_or_404(${model}, pk=pk).delete()
        return HttpResponse(status=204)`;
}

export function urlSegment(model: string): string {
  return kebabCase(plural(snakeCase(model)));
}

export function urlPatterns(model: string): string[] {
  return [
    `path("${urlSegment(model)}/", ${model}ListView.as_view(), name="${kebabCase(model)}-list")`,
    `path("${urlSegment(model)}/<int:pk>/", ${model}DetailView.as_view(), name="${kebabCase(model)}-detail")`,
  ];
}

export function appConfigCode(name: string, className: string): string {
  return `from django.apps import AppConfig


class ${className}Config(AppConfig):
    default_auto_field = "django.db.models.BigAutoField"
    name = "${name}"
`;
}
