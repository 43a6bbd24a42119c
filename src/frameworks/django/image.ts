import { ToolError } from '../../core/errors.ts';
import type { Lines, Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { aptInstall, execForm, run } from '../../workflows/docker/generate/instructions.ts';

const PORT = 8000;
const USUAL_PYTHON = '3.13';

function installSteps(pkg: Package): Lines {
  const pip = 'pip install --no-cache-dir';
  if (pkg.has('uv.lock')) {
    const exported = 'uv export --frozen --no-dev --no-emit-project --no-hashes >requirements.txt';
    return [
      'COPY pyproject.toml uv.lock ./',
      run(`/usr/local/bin/${pip} uv`, exported, `${pip} -r requirements.txt gunicorn`),
    ];
  }
  const requirements = pkg.first('requirements/production.txt', 'requirements.txt');
  if (!requirements)
    return pkg.has('pyproject.toml') ? ['COPY . .', run(`${pip} . gunicorn`)] : [run(`${pip} django gunicorn`)];
  const readsOthers = /^\s*(?:-[rce]|\.)/m.test(pkg.text(requirements) ?? '');
  return [readsOthers ? 'COPY . .' : `COPY ${requirements} ${requirements}`, run(`${pip} -r ${requirements} gunicorn`)];
}

export default function djangoRecipe(pkg: Package): Recipe {
  const module = pkg.subfolders().find((name) => /^\w+$/.test(name) && pkg.has(`${name}/wsgi.py`));
  if (!module)
    throw new ToolError(`${pkg.name} has no wsgi.py in a folder beside manage.py, so how it starts is not known.`);
  const image = `python:${/^3\.\d+/.exec(pkg.text('.python-version') ?? '')?.[0] ?? USUAL_PYTHON}-slim`;
  const build = [
    `FROM ${image} AS build`,
    run(
      aptInstall('build-essential', 'default-libmysqlclient-dev', 'libpq-dev', 'pkg-config'),
      'python -m venv /opt/venv',
    ),
    'ENV PATH=/opt/venv/bin:$PATH',
    'WORKDIR /app',
    ...installSteps(pkg),
  ];
  const final = [
    `FROM ${image}`,
    run(aptInstall('libmariadb3', 'libpq5'), 'useradd --create-home app', 'install -d -o app /app'),
    'ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1',
    'WORKDIR /app',
    'COPY --from=build /opt/venv /opt/venv',
    'COPY --chown=app:app . .',
    'USER app',
    `EXPOSE ${PORT}`,
    `CMD ${execForm('gunicorn', '--bind', `0.0.0.0:${PORT}`, `${module}.wsgi`)}`,
  ];
  return {
    stack: 'django',
    port: PORT,
    stages: [build, final],
    ignore: ['.venv', 'venv', '**/__pycache__', 'media'],
    notes: ['gunicorn serves no static files: run collectstatic, and serve them with WhiteNoise or a web server.'],
  };
}
