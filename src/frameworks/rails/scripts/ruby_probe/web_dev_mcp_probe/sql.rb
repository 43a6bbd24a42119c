module WebDevMcpProbe
  # Every statement that Active Record announces.
  module Sql
    MOST_PARAMS = 30
    OWN_NAMES = %w[SCHEMA TRANSACTION EXPLAIN].freeze
    # By the files between the user's line and the statement.
    OWN_WORK = %r{/(?:session_store|solid_(?:cache|queue|cable)|active_storage|good_job|delayed|active_record/(?:migration|schema_migration|internal_metadata))\b}
    # Emptying an association that is empty, and checking that a value is unique.
    OWN_UNLESS_INSERT = %r{/active_record/(?:associations/has_(?:many|one)\w*|validations/uniqueness)\.rb}
    SCHEMES = { /postg/ => "postgresql", /mysql|trilogy/ => "mysql" }.freeze
    @known = {}

    # The announcement does not say how many rows there were. Rails asks MySQL for those that matched, not those that changed.
    module Counting
      %i[update delete select_all].each do |name|
        define_method(name) do |*args, &block|
          story = Story.current
          story&.seen&.delete(:statement)
          result = super(*args, &block)
          event = story&.seen&.delete(:statement)
          event[:rows] = Integer === result ? result : (result.length if ActiveRecord::Result === result) if event
          result
        end
        ruby2_keywords name
      end
    end

    class << self
      def install
        ActiveSupport::Notifications.monotonic_subscribe("sql.active_record") do |_name, began, ended, _id, payload|
          Story.with { |story| record(story, payload, (ended - began) * 1000) }
        end
        ActiveSupport.on_load(:active_record) { ActiveRecord::ConnectionAdapters::AbstractAdapter.prepend(Counting) }
        Story.unobserved("SQL through Sequel") if defined?(::Sequel)
      end

      private

      def record(story, payload, ms)
        WebDevMcpProbe.quietly { tell_of(payload[:connection].pool.db_config) }
        return unless story.room_for?("sql")
        text = WebDevMcpProbe.clip(payload[:sql], 4000)
        is_own = OWN_NAMES.include?(payload[:name])
        passed = []
        event = { kind: "sql", text: text, ms: ms.round(2), params: params_of(payload), frames: is_own ? [] : Stacks.here(passed) }
        event[:internal] = true if is_own || payload[:cached] || internal?(text, passed.uniq.join(" "))
        event[:error] = WebDevMcpProbe.clip(payload[:exception_object].message, 500) if payload[:exception_object]
        story.seen[:statement] = event unless is_own
        story.put(event)
      end

      def internal?(text, files)
        return true if OWN_WORK.match?(files)
        text.match?(/\A\s*(?:DELETE|UPDATE|SELECT 1 AS one)/) && OWN_UNLESS_INSERT.match?(files)
      end

      def params_of(payload)
        binds = payload[:type_casted_binds]
        (binds.respond_to?(:call) ? binds.call : binds)&.first(MOST_PARAMS)&.map { |value| Values.show(value) }
      end

      def tell_of(config)
        return if @known[config.name]
        @known[config.name] = true
        given = config.configuration_hash
        url = given[:adapter].start_with?("sqlite") ? "sqlite:#{File.expand_path(given[:database], Rails.root)}" : url_of(given)
        Story.tell_once(kind: "connection", url: url) unless given[:database] == ":memory:"
      end

      def url_of(given)
        user, password, host, name = given.values_at(:username, :password, :host, :database).map { |part| ERB::Util.url_encode(part) }
        scheme = SCHEMES.find { |adapter, _| adapter.match?(given[:adapter]) }&.last || given[:adapter]
        "#{scheme}://#{user}:#{password}@#{host.empty? ? "localhost" : host}#{":#{given[:port]}" if given[:port]}/#{name}"
      end
    end
  end
end
