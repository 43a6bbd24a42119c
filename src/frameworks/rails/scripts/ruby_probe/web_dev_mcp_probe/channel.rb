module WebDevMcpProbe
  # A fault of the probe's never reaches the app.
  def self.quietly
    yield
  rescue StandardError, ScriptError, SystemStackError
    nil
  end

  # Text that JSON can hold.
  def self.clip(text, length)
    part = text.to_s[0, length]
    part = part.dup.force_encoding(Encoding::UTF_8) if part.encoding == Encoding::BINARY
    part.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub
  end

  # The folder that the probe shares with web-dev-mcp: records go out, and orders come in.
  module Channel
    RECORDS = File.join(ENV["WEB_DEV_MCP_PROBE"], "records.jsonl")
    ORDERS = File.join(ENV["WEB_DEV_MCP_PROBE"], "orders.json")
    RECORDS_BYTES = 4_000_000
    NO_ORDERS = { mocks: [], trace: false, watches: [] }.freeze

    # True if it was written. The file is opened each time, since another process may have rotated it.
    def self.write(record)
      WebDevMcpProbe.quietly do
        line = "#{JSON.generate(record)}\n"
        size = File.open(RECORDS, "ab", 0o600) { |file| file.syswrite(line) && file.size }
        WebDevMcpProbe.quietly { File.rename(RECORDS, "#{RECORDS}.1") if File.size(RECORDS) > RECORDS_BYTES } if size > RECORDS_BYTES
        true
      end
    end

    def self.orders
      given = File.exist?(ORDERS) && WebDevMcpProbe.quietly { JSON.parse(File.read(ORDERS, encoding: "UTF-8"), symbolize_names: true) }
      given.is_a?(Hash) ? NO_ORDERS.merge(given) : NO_ORDERS
    end
  end
end
