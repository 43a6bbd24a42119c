import type { ApiRouteRequest, GeneratorContext, Routed, Staged } from '../../project/abilities/generators.ts';
import { Generation, phpFile } from '../php/generation.ts';
import { parseApiRoute, pathOf, type ApiRoute } from '../php/route-path.ts';
import { addRoutes } from './route-file.ts';

function controllerFile({ controller, methods, parameters }: ApiRoute): string {
  return phpFile(`App\\Controllers\\Api\\${controller}`, (use) => {
    const actions = methods.map((method) => {
      const body = "$this->request->is('json') ? $this->request->getJSON(true) : $this->request->getRawInput()";
      const takesBody = method.startsWith('p');
      const entries = [
        "'ok' => true",
        ...parameters.map((name) => `'${name}' => $${name}`),
        ...(takesBody ? ["'received' => $body"] : []),
      ];
      return `    public function ${method}(${parameters.map((name) => `string $${name}`).join(', ')}): ${use('CodeIgniter\\HTTP\\ResponseInterface')}
    {${takesBody ? `\n        $body = ${body};\n` : ''}
        return $this->response${method === 'post' ? '->setStatusCode(201)' : ''}->setJSON([${entries.join(', ')}]);
    }`;
    });
    return `class ${controller} extends ${use('CodeIgniter\\Controller')}\n{\n${actions.join('\n\n')}\n}`;
  });
}

/** Stages a controller and its routes, and gives the path they answer at. */
export default async function planCodeIgniterApiRoute(
  request: ApiRouteRequest,
  { changes, pkg }: GeneratorContext,
): Promise<Routed & Staged> {
  const route = parseApiRoute(request);
  const generation = new Generation(changes, pkg);
  const uri = pathOf(route.segments, () => '(:segment)') || '/';
  const anySpelling = pathOf(route.segments, () => '\\([^)]*\\)');
  const passed = route.parameters.map((_, index) => `/$${index + 1}`).join('');
  generation.add(`app/Controllers/Api/${route.controller}.php`, controllerFile(route));
  await addRoutes(
    generation,
    route.methods.map((method) => ({
      statement: `$routes->${method}('${uri}', 'Api\\${route.controller}::${method}${passed}');`,
      conflict: new RegExp(`^\\$routes->${method}\\(\\s*['"]/?${anySpelling}['"]`),
      label: `${method.toUpperCase()} ${uri}`,
    })),
  );
  return { path: `/${pathOf(route.segments, (name) => `:${name}`)}`, notes: [] };
}
