module WebDevMcpProbe
  # The user's log lines, everyone's warnings, and the errors that are logged.
  module Logs
    LEVELS = Hash.new("error").merge!("DEBUG" => "debug", "INFO" => "info", "WARN" => "warn", "ANY" => "info").freeze
    LOGGING = /logg(?:er|ing)|forwardable|delegat|<internal:/

    # Only a line that is written comes here, and with its block run.
    module Formatting
      private

      def format_message(severity, time, program, message)
        Story.with { |story| Logs.hear(story, self, LEVELS[severity], message) }
        super
      end
    end

    class << self
      def install = ::Logger.prepend(Formatting)

      def hear(story, logger, level, message)
        writer = caller_locations(1, 25).map(&:path).find { |file| Stacks.own?(file) || !(file.start_with?(__dir__) || LOGGING.match?(File.basename(file))) }
        is_own = Stacks.own?(writer)
        return unless is_own || level == "warn" || level == "error"
        if is_own && $!
          story.settle($!)
          Errors.report(story, $!) if level == "error" || story.seen[[:fault, $!.__id__]]
        end
        text = String === message ? WebDevMcpProbe.clip(message, 500) : Exception === message ? Errors.message_of(message) : Values.show(message)
        # Rails hands each line to the file's logger and to the terminal's.
        last_logger, last_text = story.seen[:logged]
        return if text == last_text && !logger.equal?(last_logger)
        story.seen[:logged] = [logger, text]
        story.add({ kind: "log", level: level, text: text }) unless text.strip.empty?
      end
    end
  end
end
