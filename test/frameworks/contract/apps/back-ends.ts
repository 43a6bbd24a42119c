import { DJANGO_ENV, djangoApp, railsApp, symfonyApp } from '../../../support/backend-apps.ts';
import { codeigniterApp, COMPOSER_ENV } from '../../../support/php-apps.ts';
import { freePort } from '../../../support/files.ts';
import type { ContractApp } from '../contract.ts';
import { inertiaApp } from '../installs.ts';
import { INERTIA_SHELL, REACT_APP } from './shared.ts';

const HOME = "'<h1>Shop</h1>'";
const PHP_FAULT = String.raw`$sound = 1;
        throw new \RuntimeException('endpoint broke');`;

function backEnd(
  name: string,
  installed: ContractApp['installed'],
  file: string,
  env: Record<string, string> = COMPOSER_ENV,
) {
  return {
    frameworks: [name],
    installed,
    env: async () => env,
    routes: { 'GET /': file, 'GET /api/broken': file },
    endpoint: file,
    loaded: [file, '/api/broken'] as [string, string],
  };
}

const INERTIA_HOME = 'resources/js/Pages/Home.jsx';
const LARAVEL = backEnd('laravel', inertiaApp, 'routes/web.php');
const laravel: ContractApp = {
  ...LARAVEL,
  frameworks: ['laravel', 'inertia'],
  env: async () => ({ ...COMPOSER_ENV, TEST_VITE_PORT: String(await freePort()) }),
  servers: 2,
  handler: INERTIA_HOME,
  element: INERTIA_HOME,
  files: {
    ...INERTIA_SHELL,
    [INERTIA_HOME]: REACT_APP,
    'routes/web.php': `<?php

Route::get('/', fn () => inertia('Home'));
Route::get('/api/broken', function () {
        ${PHP_FAULT}
});

require __DIR__.'/auth.php';
`,
    'routes/auth.php': `<?php

Route::view('login', 'welcome');
Route::prefix('account')->name('account.')->group(function () {
    Route::view('login', 'welcome')->name('login');
});
`,
  },
  routes: { ...LARAVEL.routes, 'GET /login': 'routes/auth.php', 'GET /account/login': 'routes/auth.php' },
};

const codeigniter: ContractApp = {
  ...backEnd('codeigniter', () => codeigniterApp(), 'app/Controllers/Home.php'),
  files: {
    'app/Config/Routes.php':
      "<?php\n\n$routes->get('/', 'Home::index');\n$routes->get('api/broken', 'Home::broken');\n",
    'app/Controllers/Home.php': String.raw`<?php

namespace App\Controllers;

class Home extends BaseController
{
    public function index()
    {
        return ${HOME};
    }

    public function broken()
    {
        ${PHP_FAULT}
    }
}
`,
  },
};

const symfony: ContractApp = {
  ...backEnd('symfony', symfonyApp, 'src/Controller/HomeController.php'),
  files: {
    'public/favicon.ico': '',
    'src/Controller/HomeController.php': String.raw`<?php

namespace App\Controller;

use Symfony\Component\HttpFoundation\Response;
use Symfony\Component\Routing\Attribute\Route;

class HomeController
{
    #[Route('/', methods: ['GET'])]
    public function index(): Response
    {
        return new Response(${HOME});
    }

    #[Route('/api/broken', methods: ['GET'])]
    public function broken(): Response
    {
        ${PHP_FAULT}
    }
}
`,
  },
};

const django: ContractApp = {
  ...backEnd('django', djangoApp, 'pages/views.py', DJANGO_ENV),
  files: {
    'shop/urls.py': `from django.urls import path
from pages import views

urlpatterns = [path('', views.home), path('api/broken', views.broken)]
`,
    'pages/views.py': `from django.http import HttpResponse
from django.views.decorators.http import require_GET


@require_GET
def home(request):
    return HttpResponse(${HOME})


@require_GET
def broken(request):
    sound = 1
    raise RuntimeError('endpoint broke')
`,
  },
};

const rails: ContractApp = {
  ...backEnd('rails', railsApp, 'app/controllers/pages_controller.rb'),
  files: {
    'config/routes.rb':
      'Rails.application.routes.draw do\n  root "pages#home"\n  get "api/broken", to: "pages#broken"\nend\n',
    'app/controllers/pages_controller.rb': `class PagesController < ApplicationController
  def home
    render html: ${HOME}.html_safe
  end

  def broken
    sound = 1
    raise 'endpoint broke'
  end
end
`,
  },
};

export const backEnds = [laravel, codeigniter, symfony, django, rails];
