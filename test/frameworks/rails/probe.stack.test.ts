import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { railsApp } from '../../support/backend-apps.ts';
import { connect, REPOSITORY } from '../../support/client.ts';
import { edit, freePort, makeProject, placeOf } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { expectPairedErrors, send, startService, testMocks, testNotes, type Probed } from '../probed.ts';

const CONTROLLER = 'app/controllers/books_controller.rb';
const BOOK = 'app/models/book.rb';
const SCHEMA = `
  create table authors (id integer primary key, name text unique);
  create table books (id integer primary key, title text, author_id integer, tags text);
  insert into authors (name) values ('A'), ('B'), ('C'), ('D'), ('E'), ('F');
  insert into books (title, author_id) select 'Book ' || id, id from authors;`;

const files = (service: string) => ({
  'config/routes.rb': `Rails.application.routes.draw do
  root "books#home"
  BooksController.action_methods.each { |name| match name, via: :all, to: "books##{name}" }
end
`,
  'app/models/author.rb': 'class Author < ApplicationRecord\n  has_many :books, dependent: :delete_all\nend\n',
  'app/models/reprint.rb':
    'class Reprint < ApplicationRecord\n  self.table_name = "books"\n  after_initialize { self.title = title.upcase }\nend\n',
  'app/models/tagged.rb': `class Tagged < ApplicationRecord
  DUMPED = []
  self.table_name = "books"
  module Tags
    def self.load(text) = text.to_s.split(",")
    def self.dump(tags) = (DUMPED << tags) && tags.join(",")
  end
  serialize :tags, Tags
end
`,
  'app/models/writer.rb':
    'class Writer < ApplicationRecord\n  self.table_name = "authors"\n  has_many :books, foreign_key: :author_id, dependent: :restrict_with_error\nend\n',
  [BOOK]: `class Book < ApplicationRecord
  belongs_to :author
  validates :title, presence: true
  before_save :check_title

  def check_title
    throw :abort if title == "Banned"
  end

  def may_renew?(renewals)
    return false if renewals != 0
    true
  end
end
`,
  'app/models/nosy.rb': `class Nosy
  TOUCHED = []
  attr_reader :size
  def initialize = @size = 3
  def price = TOUCHED << :price
  def inspect = (TOUCHED << :inspect).to_s
  def to_s = inspect
end
`,
  'app/views/books/shelf.html.erb': '<% @books.each do |book| %>\n  <p><%= book.author.name %></p>\n<% end %>\n',
  [CONTROLLER]: `require "net/http"

class BooksController < ApplicationController
  skip_forgery_protection
  before_action :verify_authenticity_token, only: :guarded
  before_action :require_staff, only: :secret
  rescue_from(ZeroDivisionError) { head 500 }

  def home = render(html: "Shop")
  def own = render(plain: $customized)
  def guarded = head(:ok)
  def secret = head(:ok)

  def fail
    sleep 0.02
    raise ArgumentError, "order #{params[:n]} failed"
  end

  def shelf
    @books = Book.all
  end

  def joined
    @books = Book.includes(:author)
    6.times { Author.find(1) }
    render :shelf
  end

  def publish
    Book.where(id: params[:id]).update_all(title: "Out")
  end

  def twin
    Author.create!(name: "A")
  rescue ActiveRecord::StatementInvalid
    head :ok
  end

  def store
    Book.new(title: params[:title], author_id: 1).save
  end

  def rename
    logger.info "renaming"
    Book.find(2).update!(params.require(:book).permit(:title))
  end

  def search
    params.permit(:title)
    params.permit(:year)
    render plain: params[:page]
  end

  def book
    Book.find(99)
  end

  def charge
    Net::HTTP.post_form(URI("${service}/declined"), amount: 5)
  end

  def call
    reply = Net::HTTP.get_response(URI("${service}#{params[:path]}"))
    render plain: "#{reply.code} #{reply.body.force_encoding("UTF-8")}"
  end

  def swallow
    nosy, books, draft = Nosy.new, Book.all, { to: nil, password: "hunter2-hunter2" }
    begin
      nosy.gone(draft[:to], nosy.size, books, draft) + nosy.price
    rescue => error
    end
    render plain: "touched #{Nosy::TOUCHED}, ran #{!!books.loaded?}"
  end

  def hide
    render plain: 1 / 0
  end

  def guess
    Integer("many")
  rescue KeyError,
         ArgumentError
    head :ok
  end

  def whispered
    nil.basket
  rescue => error
    logger.debug "no basket"
    head :ok
  end

  def relayed
    nil.coupon
  rescue => error
    mutter
  end

  def forgotten
    Book.find(1).title = "Forgotten"
  end

  def retag
    book = Tagged.find(1)
    book.tags << "new"
    book.title = "Retagged"
  end

  def dumped = render(json: Tagged::DUMPED)

  def preview
    Book.find(1).title = params[:title]
  end

  def import
    Book.transaction do
      Book.find(1).update!(title: "Imported")
      raise ActiveRecord::Rollback if params[:dry_run]
    end
  end

  def ensured
    Author.create!(id: 1, name: "Again")
  rescue ActiveRecord::RecordNotUnique
    head :ok
  end

  def defaulted
    Reprint.find(1)
  end

  def undone
    Book.transaction { raise ActiveRecord::Rollback }
  end

  def restricted
    Writer.find(1).destroy
  end

  def shrug
    nil.voucher
  rescue ArgumentError
    head 400
  rescue # shrugged
    [1,
     2]
    head :ok
  end

  def careful
    loop { [].each.next }
    begin
      Integer("few")
    rescue StandardError => error
      logger.warn "no number"
    end
    begin
      Float("some")
    rescue ArgumentError => error
      render plain: error.message
    end
  end

  def tidy
    Author.create!(name: "G").destroy!
  end

  def busy
    1000.times { Integer("x") rescue nil }
  end

  def crash
    book, copies = Book.find(1), 2
    begin
      book.title + copies
    rescue StandardError
      raise
    end
  end

  def renew
    render plain: Book.find(1).may_renew?(params[:renewals])
  end

  private

  def mutter = Rails.logger.debug("no coupon")

  def require_staff
    head :no_content unless params[:staff]
  end
end
`,
  'own.rb': '$customized = "customized"\n',
});

let app: Probed;
beforeAll(async () => {
  const service = await startService();
  const root = copyOf(await railsApp(), files(service.origin));
  await run(root, [
    'ruby',
    '-rsqlite3',
    '-e',
    'SQLite3::Database.new("db/development.sqlite3").execute_batch(ARGV[0])',
    SCHEMA,
  ]);
  // Fifty debug pages take long to draw.
  edit(root, 'config/environments/development.rb', 'all_requests_local = true', 'all_requests_local = false');
  // RUBYOPT cannot name a path with a space.
  const installed = path.join(makeProject(), 'my tools');
  for (const name of ['dist', 'package.json'])
    cpSync(path.join(REPOSITORY, name), path.join(installed, name), { recursive: true });
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(installed, 'node_modules'));
  const server = await connect({ root, cli: path.join(installed, 'dist/cli.js'), env: { RUBYOPT: `-r${root}/own` } });
  const { url } = (await server.call('start_dev_server', { port: await freePort() })).data;
  app = { root, server, url, service };
});
afterAll(() => Promise.all([app.server.close(), app.service.close()]));

testNotes(
  () => app,
  [
    ['GET /shelf', 'sql', /^N\+1: .* 6 times/, 'app/views/books/shelf.html.erb', 'book.author.name'],
    ['POST /publish id=99', 'sql', /^UPDATE books .*\["Out", 99\] matched no row/, CONTROLLER, 'update_all'],
    ['POST /twin', 'sql', /^INSERT .* failed: .*UNIQUE/, CONTROLLER, 'name: "A"'],
    ['POST /store title=', 'refused', /^validation refused title \(can't be blank\)/, CONTROLLER, '.save'],
    ['POST /store title=Banned', 'refused', /^before_save :check_title halted/, BOOK, 'def check_title'],
    [
      'POST /rename book[title]=Emma&book[year]=1815',
      'refused',
      /^permit discarded year$/,
      CONTROLLER,
      'require(:book)',
    ],
    ['POST /secret', 'refused', /^before_action :require_staff halted/, CONTROLLER, 'params[:staff]'],
    ['POST /forgotten', 'refused', /^set title of this Book, which/, CONTROLLER, '"Forgotten"'],
    ['POST /undone', 'refused', /^rolled back/, CONTROLLER, 'Rollback }'],
    ['POST /restricted', 'refused', /^the destroy of Writer was refused \(Cannot delete/, CONTROLLER, 'Writer'],
    ['GET /book', 'refused', /^not found: Couldn't find Book with 'id'=99/, CONTROLLER, 'find(99)'],
    ['POST /guarded', 'refused', /^CSRF check refused/, CONTROLLER, 'def guarded'],
    ['POST /charge', 'outgoing', /POST .*\/declined answered 402, no funds/, CONTROLLER, 'post_form'],
    ['GET /guess', 'swallowed', /^ArgumentError: invalid value/, CONTROLLER, 'Integer("many")'],
    ['GET /hide', 'swallowed', /^ZeroDivisionError/, CONTROLLER, '1 / 0'],
    ['GET /shrug', 'swallowed', /^NoMethodError/, CONTROLLER, 'nil.voucher'],
  ],
  [
    'GET /joined',
    'POST /publish id=3',
    'POST /store title=Dune',
    'POST /preview title=Draft',
    'POST /import dry_run=1',
    'POST /defaulted',
    'POST /ensured',
    'POST /search title=a&year=1&page=2&commit=Go',
    'GET /secret',
    'GET /guess',
    'GET /careful',
    'POST /tidy',
    'GET /call?path=/',
  ],
);
testMocks(() => app);

test.each([
  ['/whispered', 'nil.basket'],
  ['/relayed', 'nil.coupon'],
])('the fault of %s is told at its line however quietly it is logged', async (url, code) => {
  const { data, text } = await send(app, `GET ${url}`);
  expect(text).toContain(placeOf(app.root, CONTROLLER, code));
  expect(data.notes).toEqual([]);
});

test("to find what was not saved runs no other column's coder", async () => {
  expect((await send(app, 'POST /retag')).text).toContain('set title of this Tagged');
  expect((await send(app, 'GET /dumped')).data.body).toBe('[]');
});

test('a swallowed error has its values, for which no code of the app runs', async () => {
  const { text, data } = await send(app, 'GET /swallow');
  expect(text).toContain(
    `caught and not reported at ${placeOf(app.root, CONTROLLER, 'rescue => error')}: NoMethodError`,
  );
  expect(data.notes[0].values).toEqual({
    nosy: '#<Nosy size: 3>',
    'draft[:to]': 'nil',
    'nosy.size': '3',
    books: '#<relation of Book, not run>',
    draft: '{to: nil, password: [REDACTED]}',
  });
  expect(text).toContain('touched [], ran false');
});

test('an exception that is raised again has the values of its line, and is told once', async () => {
  const { data } = await send(app, 'GET /crash');
  expect(data.failedRequests).toMatchObject([
    { serverError: { joinedBy: 'id', file: CONTROLLER, values: { 'book.title': '"Book 1"', copies: '2' } } },
  ]);
  expect(data).toMatchObject({ errors: [], notes: [] });
});

test("a request's story has its handler, log lines and rows", async () => {
  const { data } = await send(app, 'POST /rename book[title]=Persuasion');
  const { text } = await app.server.call('browser_network', { id: data.id });
  expect(text).toContain(placeOf(app.root, CONTROLLER, 'def rename'));
  expect(text).toMatch(/info: renaming[^]*SELECT .*\[2, 1\], 1 row[^]*UPDATE .*\["Persuasion", 2\], 1 row/);
});

test('a loop that keeps rescuing is let go, and watched again in the next request', async () => {
  expect((await send(app, 'GET /busy')).text).toMatch(/not observed: what the code rescues.* after 100 errors/);
  expect((await send(app, 'GET /busy')).data.notes).toMatchObject([{ kind: 'swallowed' }]);
});

test('a trace has arguments, results and the line at which each method left', async () => {
  const { text } = await app.server.call('browser_navigate', { url: '/renew?renewals=0', trace: true });
  expect(text).toMatch(/may_renew\?\(renewals = "0"\) returned false/);
  expect(text).toContain('return false if renewals != 0');
});

test('50 requests that fail together each get their own error', () => expectPairedErrors(app));

test("the user's own RUBYOPT goes on working, and other programs get no probe", async () => {
  expect((await send(app, 'GET /own')).text).toContain('customized');
  const folder = makeProject();
  const env = { WEB_DEV_MCP_PROBE: folder, RUBYOPT: `-r${REPOSITORY}dist/scripts/ruby_probe/web_dev_mcp_probe` };
  expect(await run(app.root, ['ruby', 'bin/rails', 'runner', 'puts Book.exists?'], env)).toBe('true');
  expect(readdirSync(folder)).toEqual([]);
});
