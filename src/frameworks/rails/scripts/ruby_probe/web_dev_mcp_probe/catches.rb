module WebDevMcpProbe
  # Errors that the user's code rescues, and neither raises again nor logs.
  module Catches
    BROAD = [Exception, StandardError].freeze
    # Rescuing these by name is how one ends a loop, or asks whether a library is there.
    QUESTIONS = [StopIteration, LoadError].freeze
    # No code means to cause these, so one that a broad clause takes is told however quietly it is logged.
    FAULTS = %w[NameError TypeError ZeroDivisionError].freeze
    BARE = /\A\s*(?:<%-?\s*)?rescue\s*(?:=>|then\b|-?%>|#|$)/
    NEAR = 30
    # What goes through a logger is seen as it happens.
    TELLING = /(?<![\w.:])(?:puts|pp?|warn|print|abort)[ (]+[^\s=]|\b(?:capture_exception|notify|notice_error|error\.report|std(?:err|out)|STD(?:ERR|OUT))\b/

    # `rescue` asks each class that it names whether the error is one. Before Ruby 3.3, nothing else tells of a rescue.
    module Matching
      def ===(error)
        return false unless super
        story = Thread.current[:web_dev_mcp_story]
        Catches.matched(story, self, error, caller_locations(1, 1).first) if story && error.equal?($!) && !Errors.resting?(story)
        true
      end
    end

    module RescueFrom
      def rescue_with_handler(error, *, **)
        Story.with { |story| Catches.handling(story, self, error) }
        super
      end
    end

    class << self
      def install
        Exception.singleton_class.prepend(Matching)
        ActiveSupport.on_load(:action_controller) { prepend RescueFrom }
      end

      def matched(story, kind, error, location)
        story.seen.delete(:unwinding)
        return unless Stacks.own?(location.path)
        WebDevMcpProbe.quietly do
          Errors.count(story)
          next unless story.first?([location.path, location.lineno, error.class])
          line, clause = clause_at(location.path, kind == StandardError ? bare_clause_near(location) : location.lineno)
          is_narrow = !BROAD.include?(kind)
          if clause && !is_narrow && FAULTS.any? { |name| Values.kind?(error, name) }
            next Errors.report(story, error) if TELLING.match?(clause) || clause.match?(/\blogger\b/)
            story.seen[[:fault, error.__id__]] = true
          end
          next if !clause || TELLING.match?(clause) || (is_narrow && QUESTIONS.any? { |one| error.is_a?(one) })
          name = clause[/rescue\b.*?=>\s*(\w+)/m, 1]
          place = Stacks.frame_at(location.path, line, location.base_label)
          caught(story, error, place, is_narrow, name && clause.scan(/\b#{name}\b/).size > 1)
        end
      end

      def handling(story, controller, error)
        handler_for = ->(one) { controller.class.send(:find_rescue_handler, one) }
        error = error.cause if !handler_for.call(error) && error.cause
        handler = handler_for.call(error)
        return if !handler || Refusals.thrown(story, error)
        place = Stacks.definition_of(Symbol === handler ? Stacks.method_of(controller, handler) : handler)
        caught(story, error, place, handler != handler_for.call(StandardError.new), true) if place
      end

      private

      # A `rescue` that names no class asks from its first statement, or from the line of the clause before it.
      def bare_clause_near(location)
        lines, line = Stacks.lines_of(location.path), location.lineno
        text = lines[line - 1]
        return line if text.match?(BARE) || text.match?(/\bStandardError\b|[^\s%-]\s+rescue\b/)
        near = text.match?(/\brescue\b/) ? line.upto([line + NEAR, lines.size].min) : line.downto([line - NEAR, 1].max)
        near.find { |one| lines[one - 1].match?(BARE) } || line
      end

      # Its first line and its text, which ends where the indentation does. A `when` asks the same question, and has none.
      def clause_at(file, line)
        lines = Stacks.lines_of(file)
        line -= 1 while line > 1 && !lines[line - 1].match?(/\brescue\b/) && lines[line - 2].match?(/,\s*$/)
        head = lines[line - 1]
        return unless head.match?(/\brescue\b/)
        return [line, head[/\brescue\b.*/]] unless head.match?(/\A\s*(?:<%-?\s*)?rescue\b/)
        body = lines.drop(line).take_while { |text| text.strip.empty? || text[/\A\s*/].size > head[/\A\s*/].size }
        [line, [head, *body].grep_v(/\A\s*#/).join]
      end

      def caught(story, error, place, is_narrow, is_passed_on)
        # The faults of the record are told as a refusal.
        return if story.write? && Values.kind?(error, "ActiveRecord::RecordInvalid")
        event = { kind: "swallowed", **Errors.described(error, Errors.quiet_message_of(error)), caughtAt: place }
        rescued = (story.seen[:rescued] ||= {}.compare_by_identity)
        rescued.delete(error.cause)
        rescued[error] = event
        story.at_end do
          is_meant = is_narrow && story.status < 500
          story.add({ **event, expected: is_meant }) if rescued[error].equal?(event) && !story.settled?(error) && !(is_meant && is_passed_on)
        end
      end
    end
  end
end
