import { rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { railsApp } from '../../support/backend-apps.ts';
import { connect, type Server } from '../../support/client.ts';
import { edit, freePort, readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { expectWorkingResource, FIELDS, routeLines } from '../resources.ts';

const CONTROLLER = 'app/controllers/pages_controller.rb';
const APP = {
  [CONTROLLER]: `class PagesController < ApplicationController
  def checkout
    render html: Cart.new.total
  end

  def pay
    head :ok
  end
end
`,
  'app/models/cart.rb': 'class Cart\n  def total\n    @items.sum\n  end\nend\n',
  'app/views/pages/about.html.erb': '<h1>About</h1>\n<p><%= @shop.name %></p>\n',
  'config/routes.rb': `Rails.application.routes.draw do
  get "checkout", to: "pages#checkout"
  get "about(/:lang)", to: "pages#about"
  match "pay/*rest", to: "pages#pay", via: %i[post put]
end
`,
};

let root: string;
let server: Server;
beforeAll(async () => {
  root = copyOf(await railsApp(), APP);
  server = await connect({ root });
});
afterAll(() => server.close());

const start = async () => (await server.call('start_dev_server', { port: await freePort() })).data.url;
const visit = async (url: string) => (await server.attempt('browser_navigate', { url })).text;

test('is installed by Bundler, and detected', async () => {
  await server.call('run_install');
  await server.call('add_dependency', { packages: ['rspec@~>3.0'], dev: true });
  expect(readText(root, 'Gemfile')).toMatch(/gem "rspec", "~> 3.0", .*development/);
  expect(await server.refusal('add_dependency', { packages: ['--git=x'] })).toContain('is not a gem');
  expect((await server.call('detect_framework')).data.packages).toMatchObject([
    { stacks: ['rails'], packageManager: 'bundler', versions: { rails: expect.stringMatching(/^\d+\.\d+\./) } },
  ]);
});

test('routes come from its router, and an app that does not boot says where', async () => {
  expect(routeLines(await server.call('route_map'))).toEqual([
    'GET /about/:lang? page app/views/pages/about.html.erb:undefined',
    `GET /checkout page ${CONTROLLER}:2`,
    `POST,PUT /pay/*rest api ${CONTROLLER}:6`,
  ]);
  const undo = edit(root, 'config/routes.rb', 'get "checkout"', 'gett "checkout"');
  expect((await server.call('route_map')).text).toMatch(/NoMethodError.*gett.*\n +config\/routes.rb:2/);
  undo();
});

test('one navigation gives the exception of a model, a template or a syntax error at its line', async () => {
  await start();
  expect(await visit('/checkout')).toMatch(
    /NoMethodError: undefined method .sum.*\n +app\/models\/cart.rb:3 total\n.*\n +from app\/controllers\/pages_controller.rb:3/,
  );
  expect(await visit('/about')).toMatch(/undefined method .name.*\n +app\/views\/pages\/about.html.erb:2\n/);
  edit(root, 'app/models/cart.rb', '@items.sum', '7 )');
  expect(await visit('/checkout')).toMatch(/SyntaxError: .*\n +app\/models\/cart.rb:3\n/);
  edit(root, 'app/models/cart.rb', '7 )', '"Seven"');
  expect(await visit('/checkout')).toContain('Seven');
});

test('a server that is running is attached to, with its log', async () => {
  const url = await start();
  const other = await serveProject({}, { root });
  expect((await other.call('start_dev_server')).data.services).toMatchObject([{ origin: 'attached', url }]);
  await fetch(`${url}/about`);
  expect((await other.call('get_errors')).data.errors).toMatchObject([
    { file: 'app/views/pages/about.html.erb', line: 2 },
  ]);
});

test('a generated resource is served', async () => {
  const request = { name: 'BlogPost', fields: FIELDS };
  const generate = (args: object) => server.call('generate_rails_resource', args);
  expect((await generate(request)).data).toMatchObject({ applied: true, path: '/blog_posts' });
  expect((await generate(request)).text).toMatch(/^Nothing changed/);
  expect((await generate({ name: 'Person', wireRoutes: false })).text).toContain(
    'Add to config/routes.rb: resources :people',
  );
  expect(await server.refusal('generate_rails_resource', { name: 'Cart' })).toContain(
    'app/models/cart.rb already exists',
  );
  const reserved = { name: 'File', fields: [{ name: 'type', type: 'string' }] };
  expect(await server.refusal('generate_rails_resource', reserved)).toContain('its own use for "File", "type"');
  await run(root, ['ruby', 'bin/rails', 'db:migrate']);
  await expectWorkingResource(`${await start()}/blog_posts`);
  await server.call('stop_process');
});

const minitest = (head: string) => (body: string) =>
  `${head}\n  def test_fine; pass; end\n  def test_adds_tax\n    ${body}\n  end\nend\n`;

test.each([
  [
    'rails test',
    'test/models/tax_test.rb',
    minitest('require "test_helper"\nclass TaxTest < ActiveSupport::TestCase'),
    'assert_equal 220, 210',
  ],
  [
    'rspec',
    'spec/tax_spec.rb',
    (body: string) => `\nRSpec.describe "Tax" do\n  it("is fine") {}\n  it "adds tax" do\n    ${body}\n  end\nend\n`,
    'expect(210).to eq(220)',
  ],
])('%s passes, fails and crashes', async (label, file, suite, wrong) => {
  const runWith = (body: string, args = {}) => {
    writeFiles(root, { [file]: suite(body) });
    return server.call('run_tests', args);
  };
  const passed = await runWith(wrong, { filter: 'fine', files: [file] });
  expect(passed.data).toMatchObject({ ok: true, tests: { passed: 1 }, checks: [{ label }] });
  expect((await runWith(wrong)).data).toMatchObject({
    tests: { passed: 1, failed: 1 },
    diagnostics: [{ file, line: 5, expected: '220', actual: '210' }],
  });
  expect((await runWith('nil.upcase')).text).toMatch(new RegExp(`${file}:5 .*NoMethodError`));
  expect((await runWith('7 )')).text).toMatch(new RegExp(`^FAIL[^]*${file}:5 SyntaxError`));
  rmSync(path.join(root, file));
});

test('Minitest runs without Rails too', async () => {
  const suite = minitest('require "minitest/autorun"\nclass TaxTest < Minitest::Test');
  const gem = await serveProject({ Gemfile: 'gem "minitest"\n', 'test/test_tax.rb': suite('assert_equal 220, 210') });
  expect((await gem.call('run_tests')).data.diagnostics).toMatchObject([
    { file: 'test/test_tax.rb', line: 5, actual: '210' },
  ]);
  expect((await gem.call('run_tests', { filter: 'fine' })).data).toMatchObject({ ok: true, tests: { passed: 1 } });
});
