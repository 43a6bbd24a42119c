# Tells which databases the app uses in this RAILS_ENV. It runs no initializer, so it connects to none.

def answer(data)
  # Only now, or Bundler could not choose its version.
  require "json"
  puts "\n@@probe@@#{JSON.generate(data)}"
  exit
end

begin
  require "./config/application"
  answer(databases: []) unless defined?(ActiveRecord::Railtie)
  written = Rails.application.config.database_configuration
rescue StandardError, ScriptError
  answer({})
end

# Both merge DATABASE_URL into what database.yml says.
require "active_record/base"
configs =
  if defined?(ActiveRecord::DatabaseConfigurations)
    own = ActiveRecord::DatabaseConfigurations.new(written).configurations.select { |one| one.env_name == Rails.env }
    own.to_h { |one| one.respond_to?(:configuration_hash) ? [one.name, one.configuration_hash] : [one.spec_name, one.config] }
  else
    { "primary" => ActiveRecord::ConnectionHandling::MergeAndResolveDefaultUrlConfig.new(written).resolve[Rails.env] || {} }
  end

rows = configs.each_with_index.map do |(name, config), index|
  config = config.transform_keys(&:to_sym)
  config.slice(:host, :port, :socket, :password).merge(
    user: config[:username] || config[:user], tls: config[:sslmode] || config[:ssl_mode],
    connection: name, driver: config[:adapter], name: config[:database], schema: config[:schema_search_path], isDefault: index.zero?
  )
end
answer(databases: rows)
