# Rails' probe. src/project/abilities/probe.ts has the format of what it writes.
#
# Every Ruby under a dev server loads this first, before Bundler, so it requires nothing. The rest is loaded by the first
# request: gems that patch with alias_method have done so by then, which after a prepend of ours would recurse.
module WebDevMcpProbe
  LOCK = Mutex.new
  NAME = Module.instance_method(:name)

  # Yields a class once the program opens it.
  def self.when_defined(name)
    opened = TracePoint.new(:class) do |point|
      next unless NAME.bind(point.self).call == name
      opened.disable
      yield point.self
    end
    opened.enable
  end

  def self.attached?
    return @attached unless @attached.nil?
    LOCK.synchronize do
      begin
        require_relative "web_dev_mcp_probe/attach" if @attached.nil?
        @attached = true if @attached.nil?
      rescue StandardError, ScriptError
        @attached = false
      end
    end
    @attached
  end

  module Application
    def call(env)
      return super if env["rack.test"] || !WebDevMcpProbe.attached?
      Serving.serve(env) { super }
    end
  end

  if ENV["WEB_DEV_MCP_PROBE"] && (RUBY_VERSION.split(".").map(&:to_i) <=> [3, 1]) >= 0
    when_defined("Rails::Application") { |application| application.prepend(Application) }
  end
end
