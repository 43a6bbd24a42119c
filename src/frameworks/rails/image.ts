import type { Recipe } from '../../project/abilities/image.ts';
import type { Package } from '../../project/package.ts';
import { aptInstall, execForm, run, databaseUrl } from '../../workflows/docker/generate/instructions.ts';
import { NodeInstall } from '../../workflows/docker/generate/node-install.ts';

const PORT = 3000;
const USUAL_RUBY = '3.4';

export default function railsRecipe(pkg: Package): Recipe {
  const gemfile = pkg.text('Gemfile') ?? '';
  const pinned = /\d\.\d+(?:\.\d+)?/.exec(pkg.text('.ruby-version') ?? /^ruby .*/m.exec(gemfile)?.[0] ?? '')?.[0];
  const hasAssets = /\b(?:propshaft|sprockets|sass-rails|webpacker|shakapacker|vite_rails)\b/.test(gemfile);
  const node = hasAssets && pkg.has('package.json') ? new NodeInstall(pkg) : undefined;
  const base = [
    `FROM ruby:${pinned ?? USUAL_RUBY}-slim AS base`,
    run(aptInstall('libmariadb3', 'libpq5', 'libsqlite3-0')),
    'ENV RAILS_ENV=production RAILS_LOG_TO_STDOUT=1 RAILS_SERVE_STATIC_FILES=1 BUNDLE_WITHOUT=development:test',
    'WORKDIR /rails',
  ];
  const headers = ['default-libmysqlclient-dev', 'libpq-dev', 'libsqlite3-dev', 'libyaml-dev'];
  const build = [
    'FROM base AS build',
    run(aptInstall('build-essential', 'git', 'pkg-config', ...headers)),
    `COPY Gemfile* ${pkg.has('.ruby-version') ? '.ruby-version ' : ''}./`,
    'RUN bundle install',
    'COPY . .',
    ...(node
      ? [
          `COPY --from=${node.image} /usr/local /opt/node`,
          'ENV PATH=/opt/node/bin:$PATH',
          node.tooling,
          run(node.install),
        ]
      : []),
    hasAssets && run('SECRET_KEY_BASE=unused bundle exec rails assets:precompile', node && 'rm -rf node_modules'),
  ];
  const final = [
    'FROM base',
    run('useradd --create-home rails', 'chown rails /rails'),
    'COPY --from=build /usr/local/bundle /usr/local/bundle',
    'COPY --from=build --chown=rails:rails /rails .',
    'USER rails',
    `EXPOSE ${PORT}`,
    `CMD ${execForm('bundle', 'exec', 'rails', 'server', '--binding', '0.0.0.0', '--port', String(PORT))}`,
  ];
  return {
    stack: 'rails',
    port: PORT,
    stages: [base, build, final],
    ignore: ['.bundle', 'vendor/bundle', 'log/*', 'tmp/*', 'storage/*', 'public/assets', ...(node?.ignore ?? [])],
    notes: ['It needs RAILS_MASTER_KEY or SECRET_KEY_BASE in its environment, and then bin/rails db:prepare.'],
    service: { database: (login) => databaseUrl(login, 'mysql2') },
  };
}
