module WebDevMcpProbe
  # Which mock holds for an outgoing call, and what it answers: as src/protocol/mocks.ts has it for a page.
  module Mocks
    class << self
      def find(method, url)
        Channel.orders[:mocks].reverse.find { |mock| mock.fetch(:method, method) == method && fits?(url, mock[:urlPattern]) }
      end

      # As it would come over the wire. Nil for a mock that only delays the real reply.
      def reply_of(mock)
        return unless mock[:status] || mock[:body]
        body = mock.fetch(:body, "")
        is_json = body.match?(/\A\s*(?:[\[{"]|(?:null|true|false|-?[\d.]+)\s*\z)/)
        guessed = is_json ? "application/json" : body.match?(/\A\s*</) ? "text/html" : "text/plain"
        type = mock.fetch(:contentType, "#{guessed}; charset=utf-8")
        "HTTP/1.1 #{mock.fetch(:status, 200)} Mocked\r\nContent-Type: #{type}\r\nContent-Length: #{body.bytesize}\r\n\r\n#{body}".b
      end

      private

      def fits?(url, pattern)
        return url.include?(pattern) unless pattern.include?("*")
        glob = pattern.gsub(/[?\[\]\\]/) { |sign| "\\#{sign}" }
        scheme, host, target = url.match(%r{\A(\w+://)([^/]*)(.*)}m).captures
        texts = [target.split("?").first.to_s, target].flat_map { |path| [scheme + host + path, host + path, path, path.delete_prefix("/")] }
        texts.any? { |text| File.fnmatch?(glob, text, File::FNM_DOTMATCH) }
      end
    end
  end
end
