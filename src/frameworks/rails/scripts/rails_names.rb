# Tells the resource generator what this app calls a model, and what it must not use. Runs in the app's folder.
require "./config/environment"

given = JSON.parse(ARGV.first)
singular = given["name"].underscore
model = singular.camelize
has_records = Rails.application.config.respond_to?(:active_record)
is_own = File.exist?("app/models/#{singular}.rb")
is_reserved = ->(name) { name == "type" || (has_records && ActiveRecord::Base.dangerous_attribute_method?(name)) }

answer = {
  model: model,
  singular: singular,
  plural: singular.pluralize,
  controller: "#{singular.pluralize.camelize}Controller",
  migrationClass: "create_#{singular.pluralize}".camelize,
  migrationVersion: has_records ? ActiveRecord::Migration.current_version.to_s : nil,
  isTaken: !is_own && Object.const_defined?(model),
  reserved: given["fields"].select(&is_reserved),
  checksForgery: ApplicationController.respond_to?(:protect_from_forgery),
  invalidStatus: Rack::Utils::SYMBOL_TO_STATUS_CODE.key(422).to_s
}
puts "\n@@probe@@#{JSON.generate(answer)}"
