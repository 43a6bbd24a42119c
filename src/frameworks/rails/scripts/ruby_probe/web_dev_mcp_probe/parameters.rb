module WebDevMcpProbe
  # Submitted fields that `permit` drops, and that the request makes no other use of.
  module Parameters
    ROUTINE = %w[authenticity_token commit button utf8 _method format locale id _destroy].freeze

    module Watching
      %i[[] fetch dig require delete].each do |name|
        define_method(name) do |*args, &block|
          story = Story.current
          Parameters.use(story, args) if story&.write? && Stacks.own?(caller_locations(1, 1).first.path)
          super(*args, &block)
        end
        ruby2_keywords name
      end

      private

      def unpermitted_parameters!(permitted, *, **)
        Story.with { |story| Parameters.filtered(story, keys, permitted.keys) if story.write? }
        super
      end
    end

    class << self
      def install
        ActiveSupport.on_load(:action_controller) { ActionController::Parameters.prepend(Watching) }
      end

      def use(story, keys)
        keys.each { |key| story.seen[[:used, key.to_s]] = true if Symbol === key || String === key }
      end

      def filtered(story, given, permitted)
        use(story, permitted)
        dropped = given - permitted - ROUTINE
        frames = dropped.empty? ? [] : Stacks.here
        return if frames.empty?
        story.at_end do
          request = story.controller.request
          # Rails copies a JSON body's fields under the model's name.
          wrapper = story.controller.send(:_wrapper_key) if request.media_type&.include?("json")
          lost = dropped - request.path_parameters.keys.map(&:to_s) - request.query_parameters.keys - [wrapper]
          lost.select! { |key| story.first?([:used, key]) }
          Refusals.refuse(story, "permit discarded #{lost.join(", ")}", frames) if lost.any?
        end
      end
    end
  end
end
