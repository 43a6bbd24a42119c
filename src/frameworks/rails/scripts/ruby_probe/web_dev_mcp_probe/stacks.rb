module WebDevMcpProbe
  # Which code is the user's, and where in it something happened.
  module Stacks
    FRAMES_KEPT = 4
    ROOT = "#{Rails.root}/"
    INSTALLED = %r{\A(?:vendor|node_modules|bin|\.\w+)/|/gems/[^/]+-\h|\Aconfig\.ru\z}
    # Beyond this lies only middleware that passes the request on.
    DISPATCH = "/action_controller/metal.rb"
    @own = {}

    class << self
      def own?(file)
        @own.fetch(file) do
          @own.clear if @own.size > 20_000
          @own[file] = !file.nil? && file.start_with?(ROOT) && !INSTALLED.match?(file.delete_prefix(ROOT))
        end
      end

      # A template is compiled to a method whose name says nothing.
      def frame_at(file, line, name = nil)
        { location: WebDevMcpProbe.clip(file, 2000), line: line, function: name&.match?(/\A[[:alpha:]][[:word:]]*[?!=]?\z/) ? name.to_s : nil }
      end

      # `passed` gets the gems' files on the way to the first of the user's.
      def own_frames(locations, passed = nil)
        found = []
        locations.each do |location|
          file = location.path
          if own?(file)
            # A method written in C has its caller's place, and the caller's name is the one to give.
            found.pop if found.last && found.last[:line] == location.lineno && found.last[:location] == file
            break if found.size == FRAMES_KEPT
            found << frame_at(file, location.lineno, location.base_label)
          elsif file&.end_with?(DISPATCH) && location.base_label == "dispatch" then break
          elsif found.empty? then passed&.push(file)
          end
        end
        found
      end

      def here(passed = nil) = own_frames(caller_locations(1), passed)

      # Of a method or a block.
      def definition_of(code)
        file, line = code&.source_location
        frame_at(file, line, (code.name unless code.is_a?(Proc))) if own?(file)
      end

      def method_of(object, name)
        kind = Values.class_of(object)
        kind.instance_method(name) if kind.method_defined?(name) || kind.private_method_defined?(name)
      end

      # Read once a request, since Rails reloads what is edited.
      def lines_of(file)
        read = -> { File.read(file, encoding: "UTF-8").scrub.lines }
        Story.current ? (Story.current.seen[[:lines, file]] ||= read.call) : read.call
      end
    end
  end
end
