# Lists the routes that Rails's router holds. Runs in the app's folder.
require "./config/environment"

# A module, since top-level methods would meet those of the app's gems.
module RouteProbe
  module_function

  def own_path(file)
    path = file.to_s.delete_prefix("#{Rails.root}/")
    path unless path == file.to_s || path.start_with?("vendor/")
  end

  # Whether the method's own text renders JSON and nothing else.
  def renders_json?(file, line)
    first, *rest = File.readlines(file, encoding: "UTF-8").drop(line - 1)
    body = rest.take_while { |text| !text.start_with?("#{first[/\A */]}end") }.join
    body.include?("render json:") && !body.include?("format.html")
  end

  def action_of(controller, action)
    owner = "#{controller}_controller".camelize.constantize
    file, line = owner.instance_method(action).source_location if owner.public_method_defined?(action)
    template = Dir.glob("app/views/#{controller}/#{action}.*").first
    is_api = owner < ActionController::API || (own_path(file) && renders_json?(file, line))
    return { file: own_path(file), line: line, api: is_api } if own_path(file)
    return { file: template, api: is_api } if template
    { api: is_api, note: file ? "from a gem" : "has no action or template" }
  rescue StandardError, ScriptError => error
    { note: error.message.lines.first.to_s.strip.gsub("#{Rails.root}/", "") }
  end

  def describe(route)
    controller, action, format = route.defaults.values_at(:controller, :action, :format)
    path = route.path.spec.to_s.sub("(.:format)", "").gsub(%r{\((/?[:*]\w+)\)}, '\1?')
    methods = route.verb.empty? ? ["ALL"] : route.verb.split("|")
    target = route.app.app
    place = controller && action ? action_of(controller, action) : { note: target.is_a?(ActionDispatch::Routing::Redirect) ? "redirects" : "mounted app" }
    is_api = place[:api] || format.to_s == "json" || path.start_with?("/api/") || (methods & %w[GET ALL]).empty?
    handler = controller ? "#{controller}##{action}" : (target.name if target.is_a?(Module))
    { path: path, methods: methods, kind: is_api ? "api" : "page", name: route.name, handler: handler, file: "config/routes.rb" }
      .merge(place.except(:api))
  end
end

Rails.application.try(:reload_routes_unless_loaded)
listed = Rails.application.routes.routes.reject { |route| route.internal || route.path.spec.to_s.start_with?("/rails/") }
# PATCH and PUT are declared apart.
twins = listed.map { |route| RouteProbe.describe(route) }.group_by { |route| route.values_at(:path, :handler) }.values
routes = twins.map { |same| same.first.merge(methods: same.flat_map { |route| route[:methods] }) }
puts "\n@@probe@@#{JSON.generate(routes)}"
