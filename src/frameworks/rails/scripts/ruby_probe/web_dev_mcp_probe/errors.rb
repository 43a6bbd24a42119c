module WebDevMcpProbe
  # Exceptions that escape the user's code, or that it logs.
  module Errors
    MOST_RAISES = 200
    # What Ruby 3.1 adds under a message: the line of code, and names that are spelt alike.
    HINTS = /\n\n.*\n *\^+$|\nDid you mean\?.*/m

    class << self
      def install
        TracePoint.new(:raise) { |point| raised(point) }.enable
        ActionDispatch::DebugExceptions.register_interceptor { |_request, error| escaped(error) }
        ActiveSupport::Notifications.subscribe("perform.active_job") do |*, payload|
          error = payload[:exception_object]
          WebDevMcpProbe.quietly { Channel.write(time: Story.now, events: [{ kind: "exception", **described(error) }]) } if error && !Story.current
        end
      end

      # A loop that raises all the time is left to run at its own speed.
      def resting?(story) = story.seen.fetch(:raises, 0) > MOST_RAISES

      def count(story)
        story.seen[:raises] = story.seen.fetch(:raises, 0) + 1
        Story.unobserved("what the code rescues, and values, after #{MOST_RAISES / 2} errors in one request") if resting?(story)
      end

      def escaped(error)
        Story.with do |story|
          story.settle(error)
          error = error.cause if error.cause && Values.kind?(error, "ActionView::Template::Error")
          # The log reads a syntax error's place out of its message.
          report(story, error) unless SyntaxError === error || Refusals.thrown(story, error)
        end
      end

      # At once, so that it is known before the log has it.
      def report(story, error)
        story.settle(error)
        return unless story.first?([:reported, error.__id__]) && story.room_for?("exception")
        story.put({ kind: "exception", **described(error) }, at_once: true)
      end

      def described(error, message = message_of(error))
        frames = frames_of(error)
        frames = frames_of(error.cause) if frames.empty? && error.cause
        { message: message, frames: frames, values: WebDevMcpProbe.quietly { values_of(error, *frames.first.values_at(:location, :line)) } }
      end

      def message_of(error) = WebDevMcpProbe.clip("#{error.class.name}: #{WebDevMcpProbe.clip(error.message, 2000).sub(HINTS, "")}", 2000)

      # For an error whose message the app has not asked for: before Ruby 3.4, a NameError's inspects its receiver.
      def quiet_message_of(error)
        receiver = WebDevMcpProbe.quietly { error.receiver } if NameError === error
        return message_of(error) if NilClass === receiver || Module === receiver || RUBY_VERSION >= "3.4"
        fault = Stacks.method_of(receiver, error.name) ? "cannot call" : NoMethodError === error ? "undefined method" : "undefined local variable or method"
        "#{error.class.name}: #{fault} '#{error.name}' for an instance of #{Values.class_of(receiver).name}"
      end

      def frames_of(error)
        return Stacks.own_frames(error.backtrace_locations) if error.backtrace_locations
        # Active Record gives its error the driver's backtrace, as text.
        places = (error.backtrace || []).filter_map { |text| /\A(.+?):(\d+):in [`'](?:.*[ #.])?(.*)'\z/.match(text) }
        places.select { |place| Stacks.own?(place[1]) }.first(Stacks::FRAMES_KEPT).map { |place| Stacks.frame_at(place[1], place[2].to_i, place[3]) }
      end

      private

      def raised(point)
        story = Story.current
        return if !story || resting?(story)
        WebDevMcpProbe.quietly do
          error = point.raised_exception
          story.seen[:unwinding] = error
          next unless Stacks.own?(point.path)
          count(story)
          Losses.rolled_back(story) if Values.kind?(error, "ActiveRecord::Rollback") && !error.cause
          # Raised in a `rescue`, it throws on what was rescued.
          story.seen.fetch(:rescued, {}).then { |rescued| [error, error.cause].each { |one| rescued.delete(one) } }
          (story.seen[:scopes] ||= {}.compare_by_identity)[error] ||= [point.path, point.lineno, point.binding]
        end
      end

      # Ruby gives the binding only of the frame that raises. Where a gem raised, web-console's bindex may have the user's.
      def values_of(error, file, line)
        story = Story.current
        *place, scope = story.seen.dig(:scopes, error)
        scope = (error.bindings.find { |one| one.source_location.first == file } if defined?(::Skiptrace)) unless place == [file, line]
        return Values.in_line(file, line, scope) if scope
        action = Stacks.method_of(story.controller, story.controller.action_name)
        Values.in_line(file, line, nil, story.controller) if action.source_location.first == file
      end
    end
  end
end
