module WebDevMcpProbe
  # Values that the user's code sets, and that never reach the database.
  module Losses
    MOST_RECORDS = 20
    ASKING = /\A(?!save|store|create|add|update|delete|send|accept)(.*_)?(search|filter|preview|quote|estimate|calculate|lookup|suggest|autocomplete|simulate|validate)(?![a-z])/
    TRIALS = %w[preview dry_run].freeze
    # These fill in defaults and tidy values whether or not a save is to follow.
    TIDYING = /_run_(initialize|find|validation)_callbacks/

    module Assigning
      # Called by a column's own writer.
      def _write_attribute(name, value)
        story = Story.current
        if story&.write?
          location = caller_locations(2, 1).first
          WebDevMcpProbe.quietly { Losses.assigned(story, self, name, location) }
        end
        super
      end
    end

    class << self
      def install = ActiveSupport.on_load(:active_record) { prepend Assigning }

      def assigned(story, record, name, location)
        return unless Stacks.own?(location.path) && record.persisted?
        return if caller_locations(1, 40).any? { |one| TIDYING.match?(one.base_label) }
        records = (story.seen[:assigned] ||= {}.compare_by_identity)
        return records[record] << name if records[record]
        return if records.size >= MOST_RECORDS
        names = records[record] = [name]
        frames = Stacks.here
        story.at_end do
          next if record.destroyed? || !quiet?(story) || !to_change?(story) || shown?(story)
          # Asking for all that has changed would run the coders of other columns.
          lost = names.uniq.select { |one| record.attribute_changed?(one) }
          next if lost.empty?
          Refusals.refuse(story, "set #{lost.join(", ")} of this #{record.class.name}, which the request did not save", frames)
        end
      end

      def rolled_back(story)
        frames = Stacks.here
        story.at_end { Refusals.refuse(story, "rolled back the transaction", frames) if quiet?(story) && to_change?(story) }
      end

      private

      # Not if the action's name, or the form's button or checkbox, asks a question.
      def to_change?(story)
        sent = story.env["action_dispatch.request.parameters"] || {}
        !ASKING.match?(sent["action"]) && sent["commit"] != "Preview" && TRIALS.all? { |name| [nil, false, "0", "false"].include?(sent[name]) }
      end

      # A form that is answered with a page, and not sent on, is a preview or the next step.
      def shown?(story) = story.status == 200 && story.env["HTTP_ACCEPT"].to_s.start_with?("text/html")

      # A refusal says better why nothing was kept.
      def quiet?(story) = story.status < 400 && !story.told?("refused") && story.seen.keys.none? { |key| Array === key && key.first == :invalid }
    end
  end
end
