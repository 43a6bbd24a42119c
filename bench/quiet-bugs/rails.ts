import { run } from '../../test/support/app-cache.ts';
import { railsApp } from '../../test/support/backend-apps.ts';
import { LIBRARY_SQL, type QuietApp } from './app.ts';

const controller = (service: string): string => `require "net/http"

class BooksController < ApplicationController
  before_action :require_author, only: :withdraw «Withdraw»

  def schedule
    begin
      session[:launch] = Date.iso8601(params[:day]) «Schedule»
    rescue StandardError «Schedule»
      nil «Schedule»
    end
    redirect_to "/", notice: "Scheduled"
  end

  def subtitle
    changes = params.require(:details).permit(:title) «Subtitle»
    book.update!(changes)
    redirect_to "/", notice: "Saved"
  end

  def store
    draft = Book.new(title: params[:name], author_id: params[:author])
    draft.save «Store»
    redirect_to "/", notice: "Stored"
  end

  def withdraw
    book.update!(status: "withdrawn")
    redirect_to "/", notice: "Withdrawn"
  end

  def publish
    Book.where(id: params[:book], status: "pending").update_all(status: "published") «Publish»
    redirect_to "/", notice: "Published"
  end

  def charge
    Net::HTTP.post_form(URI("${service}/charges"), amount: book.price) «Charge»
    redirect_to "/", notice: "Paid"
  end

  def quote
    redirect_to "/", notice: "Total #{book.price_with_tax(20)}"
  end

  def shelf
    @books = Book.all «/shelf»
  end

  def books
    @books = Book.includes(:author)
    render :shelf
  end

  def rename
    book.update!(params.require(:details).permit(:title, :subtitle))
    redirect_to "/", notice: "Renamed"
  end

  def keep
    redirect_to "/", notice: "Book #{Book.find_or_create_by!(title: "Emma", author_id: 1).id}"
  end

  def rates
    redirect_to "/", notice: JSON.parse(Net::HTTP.get(URI("${service}/rates")))["eur"].to_s
  end

  def replace
    Book.transaction { Book.create!(title: "Proof", author_id: 1).destroy! }
    redirect_to "/", notice: "Replaced"
  end

  def guess
    copies = begin
      Integer(params[:day])
    rescue ArgumentError
      1
    end
    redirect_to "/", notice: "#{copies} copy"
  end

  private

  def book
    @book ||= Book.find(params[:book])
  end

  def require_author «Withdraw»
    redirect_to "/" unless book.author_id == params[:author] «Withdraw»
  end
end
`;

const BOOK = `class Book < ApplicationRecord
  belongs_to :author
  validates :title, presence: true «Store»

  def price_with_tax(percent)
    price * (1 + percent / 100) «Quote»
  end
end
`;

const POSTS = '%w[schedule subtitle store withdraw publish charge quote rename keep rates replace guess]';

const ROUTES = `Rails.application.routes.draw do
  root "books#home"
  get "catalog", to: redirect("/books")
  %w[shelf books].each { |action| get action, to: "books##{action}" }
  ${POSTS}.each { |action| post action, to: "books##{action}" }
end
`;

const HOME = `<p role="status"><%= notice %></p>
<form method="post">
  <%= hidden_field_tag :authenticity_token, form_authenticity_token %>
  <%= hidden_field_tag :book, 3 %>
  <%= hidden_field_tag :author, 3 %>
  <%= hidden_field_tag :day, "31/01/2027" %>
  <%= hidden_field_tag "details[title]", "Dune" %>
  <%= hidden_field_tag "details[subtitle]", "Part one" %>
  <% ${POSTS}.each do |action| %>
    <button formaction="/<%= action %>"><%= action.capitalize %></button>
  <% end %>
</form>
`;

const LOAD = 'SQLite3::Database.new("db/development.sqlite3").execute_batch(ARGV[0])';

export const rails: QuietApp = {
  name: 'rails',
  base: railsApp,
  files: (service) => ({
    'config/routes.rb': ROUTES,
    'app/controllers/books_controller.rb': controller(service),
    'app/models/book.rb': BOOK,
    'app/models/author.rb': 'class Author < ApplicationRecord\nend\n',
    'app/views/books/home.html.erb': HOME,
    'app/views/books/shelf.html.erb': `<% @books.each do |book| %>
  <p><%= book.title %> by <%= book.author.name %></p> «/shelf»
<% end %>
`,
  }),
  prepare: (root) => run(root, ['ruby', '-rsqlite3', '-e', LOAD, LIBRARY_SQL]),
  bugs: [
    { action: 'Schedule', title: 'empty rescue' },
    { action: 'Subtitle', title: 'parameter not permitted' },
    { action: 'Store', title: '`save` gives false' },
    { action: 'Withdraw', title: '`before_action` halts' },
    { action: 'Publish', title: 'UPDATE matches no row' },
    { action: '/shelf', title: 'N+1 in a view' },
    { action: 'Charge', title: 'outgoing 402, unchecked' },
    { action: 'Quote', title: 'wrong total', trace: true },
  ],
  healthy: ['/', '/books', '/catalog', 'Rename', 'Keep', 'Rates', 'Replace'],
  deliberate: ['Guess'],
};
