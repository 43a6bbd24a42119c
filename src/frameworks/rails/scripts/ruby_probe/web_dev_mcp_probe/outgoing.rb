module WebDevMcpProbe
  # The server's own calls through Net::HTTP, and their mocks.
  module Outgoing
    UNKNOWN_CLIENTS = %w[Excon HTTPClient HTTPX Typhoeus Curl HTTP::Client].freeze

    # One call, from its start to its outcome.
    class Call
      def initialize(method, url)
        @began = Story.clock
        @event = { kind: "outgoing", method: method, url: WebDevMcpProbe.clip(url, 1000) }
      end

      def finish(response, error, mocked: false)
        Story.with do |story|
          outcome = response ? answer_of(response) : { failure: WebDevMcpProbe.clip(error.message, 300) }
          story.add({ **@event, **outcome, mocked: mocked, ms: (Story.clock - @began).round(2), frames: Stacks.here })
        end
      end

      private

      def answer_of(response)
        body = response.instance_variable_get(:@body)
        opening = WebDevMcpProbe.clip(body, 500) if String === body && response.code.to_i >= 400
        { status: response.code.to_i, timing: response["server-timing"], body: opening }
      end
    end

    module Client
      def request(request, body = nil, &block)
        # Net::HTTP calls this again once it has connected.
        return super if @probe_calling
        url = probe_url(request.path)
        call = Call.new(request.method, url)
        mock = WebDevMcpProbe.quietly { Mocks.find(request.method, url) } || {}
        reply = Mocks.reply_of(mock)
        response = nil
        reader = proc { |head| (response = head).then { block&.call(head) } }
        begin
          @probe_calling = true
          sleep(mock[:delayMs] / 1000.0) if mock[:delayMs]
          raise Errno::ECONNRESET, "cut by a mock" if mock[:abort]
          response = reply ? probe_reply(reply, request, &reader) : probe_connected { super(request, body, &reader) }
        rescue StandardError => error
          raise
        ensure
          @probe_calling = false
          call.finish(response, error, mocked: !!(reply || mock[:abort]))
        end
      end

      private

      # `start` connects before the path is known. While there are mocks, that waits for a request which none of them fits.
      def connect
        return super if @probe_calling
        return @probe_waits = true if Channel.orders[:mocks].any?
        call = Call.new("CONNECT", probe_url(""))
        begin
          super
        rescue StandardError => error
          call.finish(nil, error)
          raise
        end
      end

      def probe_connected
        connect if @probe_waits && started?
        @probe_waits = false
        yield
      end

      def probe_reply(reply, request)
        wire = Net::BufferedIO.new(StringIO.new(reply))
        response = Net::HTTPResponse.read_new(wire)
        response.uri = request.uri
        response.reading_body(wire, request.response_body_permitted?) { yield response }
        response
      end

      def probe_url(target)
        return target if target.match?(%r{\Ahttps?://})
        host = address.to_s.include?(":") ? "[#{address}]" : address
        "#{use_ssl? ? "https" : "http"}://#{host}#{":#{port}" unless port == (use_ssl? ? 443 : 80)}#{target}"
      end
    end

    def self.install
      require "stringio"
      is_loaded = defined?(::Net) && !::Net.autoload?(:HTTP) && ::Net.const_defined?(:HTTP, false)
      is_loaded ? ::Net::HTTP.prepend(Client) : WebDevMcpProbe.when_defined("Net::HTTP") { |client| client.prepend(Client) }
      unknown = UNKNOWN_CLIENTS.select { |name| Object.const_defined?(name) }
      Story.unobserved("calls through #{unknown.join(", ")}, which no mock stops") if unknown.any?
    end
  end
end
