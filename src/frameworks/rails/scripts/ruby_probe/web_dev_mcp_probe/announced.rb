module WebDevMcpProbe
  # Mail that is sent, and jobs that are queued.
  module Announced
    WORDS = {
      /\Aenqueue(?:_at)?\.active_job\z/ => ->(payload) { "queued #{payload[:job].class.name}" },
      "deliver.action_mailer" => ->(payload) { %(sent mail "#{payload[:subject]}" to #{Array(payload[:to]).join(", ")}) }
    }.freeze

    def self.install
      WORDS.each do |name, words|
        ActiveSupport::Notifications.subscribe(name) do |*, payload|
          next if payload[:exception] || payload[:aborted] || payload[:perform_deliveries] == false
          Story.with { |story| story.add({ kind: "announced", message: WebDevMcpProbe.clip(words.call(payload), 300), frames: Stacks.here }) }
        end
      end
    end
  end
end
