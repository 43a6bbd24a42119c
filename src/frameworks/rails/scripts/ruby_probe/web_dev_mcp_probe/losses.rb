module WebDevMcpProbe
  # Values that the user's code sets, and that never reach the database.
  module Losses
    MOST_RECORDS = 20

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
        records = (story.seen[:assigned] ||= {}.compare_by_identity)
        return records[record] << name if records[record]
        return if records.size >= MOST_RECORDS
        names = records[record] = [name]
        frames = Stacks.here
        story.at_end do
          lost = names & record.changed
          next if lost.empty? || record.destroyed? || !quiet?(story)
          Refusals.refuse(story, "set #{lost.join(", ")} of this #{record.class.name}, which the request did not save", frames)
        end
      end

      def rolled_back(story)
        frames = Stacks.here
        story.at_end { Refusals.refuse(story, "rolled back the transaction", frames) if quiet?(story) }
      end

      private

      # A refusal says better why nothing was kept.
      def quiet?(story) = story.status < 400 && !story.told?("refused") && story.seen.keys.none? { |key| Array === key && key.first == :invalid }
    end
  end
end
