module WebDevMcpProbe
  # Begins and ends each request's story, outside all middleware.
  module Serving
    class << self
      def serve(env)
        # An app may call itself, as for an error page.
        return yield if Story.current
        story = Thread.current[:web_dev_mcp_story] = WebDevMcpProbe.quietly { Story.new(env) }
        stepping = WebDevMcpProbe.quietly { Stepping.start(story) }
        begin
          response = yield
        rescue Exception => error
          Errors.escaped(error)
          WebDevMcpProbe.quietly { story.finish(500, handler_of(story)) }
          raise
        end
        stepping&.disable
        WebDevMcpProbe.quietly { named(story, *response) } || response
      ensure
        stepping&.disable
        Thread.current[:web_dev_mcp_story] = nil if story
      end

      private

      def handler_of(story)
        controller = story.controller
        action = controller&.action_name && Stacks.method_of(controller, controller.action_name)
        [Stacks.definition_of(action)].compact
      end

      # A socket that the app has taken over has no status.
      def named(story, status, headers, body)
        return unless status.to_i >= 100 && story.finish(status.to_i, handler_of(story))
        headers = headers.dup
        append(headers, "server-timing", "wdm;desc=#{story.id}")
        append(headers, "access-control-expose-headers", "Server-Timing") if key_in(headers, "access-control-allow-origin")
        [status, headers, body]
      end

      def key_in(headers, name) = headers.keys.find { |key| key.casecmp?(name) }

      def append(headers, name, value)
        key = key_in(headers, name) || name
        held = Array(headers[key]).reject(&:empty?)
        headers[key] = [*held, value].join(", ") unless held.join.downcase.include?(value.downcase)
      end
    end
  end
end
