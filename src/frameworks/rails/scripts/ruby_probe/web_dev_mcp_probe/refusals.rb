module WebDevMcpProbe
  # Requests that Rails turns down: validation, callbacks that halt, CSRF, policies, and records that are not there.
  module Refusals
    MOST_FIELDS = 6
    THROWN = {
      "ActiveRecord::RecordNotFound" => "not found",
      "ActionController::InvalidAuthenticityToken" => "CSRF check refused the request",
      "Pundit::NotAuthorizedError" => "authorisation refused",
      "CanCan::AccessDenied" => "authorisation refused",
      "ActionPolicy::Unauthorized" => "authorisation refused"
    }.freeze

    module Validating
      private

      # A record tells of the faults of those that it holds.
      def run_validations!
        story = Story.current
        return super if !story&.write? || story.seen[:validating]
        begin
          story.seen[:validating] = true
          super.tap { |is_valid| WebDevMcpProbe.quietly { Refusals.invalid(story, self) } unless is_valid }
        ensure
          story.seen.delete(:validating)
        end
      end
    end

    module Halting
      private

      def halted_callback_hook(filter, *rest)
        Story.with { |story| Refusals.halted(story, self, filter, rest.first) }
        super
      end
    end

    module Controller
      include Halting

      def response_body=(body)
        Story.with { |story| story.seen[:answered] = Stacks.here if story.write? }
        super
      end

      private

      # An API that wants no session fails this check with every request, and goes on.
      def handle_unverified_request
        Story.with { |story| story.seen[:unverified] = true }
        super
      end
    end

    class << self
      def install
        ActiveModel::Validations.prepend(Validating) if defined?(::ActiveModel)
        ActiveSupport.on_load(:active_record) { prepend Halting }
        ActiveSupport.on_load(:action_controller) { prepend Controller }
      end

      # Whether this exception is a way to refuse a request. If so, it is told.
      def thrown(story, error)
        words = THROWN.find { |name, _| Values.kind?(error, name) }&.last
        return false unless words
        story.settle(error)
        return true unless story.first?([:refused, error.__id__])
        reason = error.message == error.class.name ? "the token is missing or wrong" : error.message
        frames = [*policy_of(error), *Errors.frames_of(error)]
        refuse(story, "#{words}: #{reason}", frames, thrown: Errors.message_of(error))
        true
      end

      # Asking whether a stored record is valid refuses nothing that was submitted.
      def invalid(story, record)
        return if record.respond_to?(:changed_for_autosave?) && !record.changed_for_autosave?
        return unless story.first?([:invalid, record.__id__])
        frames = Stacks.here
        story.at_end do
          faults = record.errors.group_by_attribute.map { |field, (fault)| "#{field == :base ? "the data" : field} (#{fault.message})" }
          more = " and #{faults.size - MOST_FIELDS} more" if faults.size > MOST_FIELDS
          is_raised = story.told?("exception") && story.status == 422
          refuse(story, "validation refused #{faults.first(MOST_FIELDS).join(", ")}#{more}", frames) if faults.any? && !is_raised
        end
      end

      def halted(story, owner, filter, chain)
        return unless story.write?
        name = Symbol === filter ? " :#{filter}" : ""
        place = [Stacks.definition_of(Symbol === filter ? Stacks.method_of(owner, filter) : (filter if Proc === filter))].compact
        if owner.equal?(story.controller)
          cause = ", after the CSRF check had failed and emptied the session" if story.seen[:unverified] && story.env["HTTP_COOKIE"]
          refuse(story, "before_action#{name} halted the request#{cause}", [*story.seen[:answered], *place])
        elsif place.any?
          refuse(story, "before_#{chain}#{name} halted the #{chain} of #{owner.class.name}", place + Stacks.here)
        elsif chain == :destroy && owner.errors.any?
          refuse(story, "the destroy of #{owner.class.name} was refused (#{owner.errors.first.message})", Stacks.here)
        end
      end

      def refuse(story, message, frames, **more)
        story.add({ kind: "refused", message: WebDevMcpProbe.clip(message, 400), frames: frames, **more }, at_once: more.any?)
      end

      private

      def policy_of(error)
        return [] unless Values.kind?(error, "Pundit::NotAuthorizedError") && error.query
        [Stacks.definition_of(Stacks.method_of(error.policy, error.query))].compact
      end
    end
  end
end
