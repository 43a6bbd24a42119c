import type { Command } from '../../core/runner/command.ts';
import type { AppSetup } from '../../project/abilities/setup.ts';
import { rubyCommand } from '../../project/ecosystems/bundler.ts';
import type { Package } from '../../project/package.ts';

/** `bin/rails` would rewrite the committed db/schema.rb after migrating, and no option stops that. */
const RUN_TASKS = `require "./config/application"
  Rails.application.config.active_record.dump_schema_after_migration = false
  Rails.application.load_tasks
  ARGV.each { |task| Rake::Task[task].invoke }`;
/** In development these tasks would reach the tests' database too. */
const ENV = { RAILS_ENV: 'development', SKIP_TEST_DATABASE: '1' };

function tasks(pkg: Package, ...names: string[]): Command {
  return { ...rubyCommand(pkg, ['-e', RUN_TASKS, ...names], ENV), label: `rails ${names.join(' ')}` };
}

const setup: AppSetup = {
  applies: (pkg) => pkg.uses('rails'),
  env: () => ({ ownKeys: /^(?:SECRET_KEY_BASE|DEVISE_(?:JWT_)?SECRET_KEY)$/ }),
  bookkeeping: /ar_internal_metadata$/,
  migrate(pkg, { isEmpty, hasMigrations }) {
    // Old migrations often no longer run, or have been deleted.
    const loads = isEmpty && pkg.first('db/schema.rb', 'db/structure.sql') ? ['db:schema:load'] : [];
    return loads.length > 0 || hasMigrations ? { command: tasks(pkg, ...loads, 'db:migrate') } : undefined;
  },
  seed: (pkg) => (/^\s*[^#\s]/m.test(pkg.text('db/seeds.rb') ?? '') ? tasks(pkg, 'db:seed') : undefined),
};

export default [setup];
