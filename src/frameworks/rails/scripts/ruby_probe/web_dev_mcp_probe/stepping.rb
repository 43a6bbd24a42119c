module WebDevMcpProbe
  # Follows one request through the user's code, call by call, while a trace or a watch is ordered.
  class Stepping
    MOST_HITS = 20
    Running = Struct.new(:event, :file, :line, :line_before)

    # Gives the TracePoint to disable, if there is one.
    def self.start(story)
      events = [*(%i[call return] if story.orders[:trace]), :line]
      return unless story.orders[:trace] || story.orders[:watches].any?
      stepping = new(story)
      point = TracePoint.new(*events) do |step|
        WebDevMcpProbe.quietly { stepping.public_send(:"on_#{step.event}", step) } if Stacks.own?(step.path) && Story.current.equal?(story)
      end
      point.enable(target_thread: Thread.current)
      point
    end

    def initialize(story)
      @story = story
      @running = []
      @hits = Hash.new(0)
      @watches = story.orders[:watches].group_by { |watch| watch[:line] }
      story.at_end do
        loaded = story.orders[:watches].select { |watch| @hits[watch[:id]] == 0 && $LOADED_FEATURES.include?(watch[:file]) }
        loaded.each { |watch| story.add({ kind: "watched", watch: watch[:id] }) }
      end
    end

    def on_call(step)
      return @running.push(Running.new) unless @story.room_for?("ran")
      is_template = !step.path.end_with?(".rb")
      place = Stacks.frame_at(step.path, [step.lineno, 1].max, step.method_id)
      event = { kind: "ran", depth: @running.size, frames: [place] }
      @running.push(Running.new(event, step.path, place[:line]))
      @story.put(event)
      is_template ? place[:function] = "render" : event[:args] = arguments(step)
    end

    def on_return(step)
      event, file, line, line_before = @running.pop.to_a
      return unless event
      event[:leftAt] = Stacks.frame_at(file, line)
      # A method that an error passes through returns nil.
      error = @story.seen[:unwinding] if NilClass === step.return_value
      if error then event[:threw] = WebDevMcpProbe.clip(Errors.quiet_message_of(error), 200)
      elsif file.end_with?(".rb") then event[:result] = Values.show(step.return_value)
      end
      event[:values] = Values.on_leaving(file, [line_before, line].compact, step.binding) if file.end_with?(".rb")
    end

    def on_line(step)
      @story.seen.delete(:unwinding) unless $!
      run = @running.last
      run.line_before, run.line = run.line, step.lineno if run&.file == step.path && run.line != step.lineno
      @watches[step.lineno]&.each do |watch|
        next unless File.identical?(watch[:file], step.path) && (@hits[watch[:id]] += 1) <= MOST_HITS
        held = watch[:expressions].to_h { |expression| [expression, evaluated(expression, step.binding)] }
        @story.add({ kind: "watched", watch: watch[:id], values: held.empty? ? Values.in_line(step.path, step.lineno, step.binding) : held })
      end
    end

    private

    def arguments(step)
      scope = step.binding
      names = step.parameters.filter_map { |kind, name| name if kind != :block && name&.match?(/\A[[:word:]]+\z/) }
      names.first(Values::MOST_NAMES).to_h { |name| [name, Values.show(scope.local_variable_get(name))] }
    end

    def evaluated(expression, scope)
      Values.show(scope.eval(expression))
    rescue StandardError, ScriptError => error
      WebDevMcpProbe.clip("threw #{Errors.quiet_message_of(error)}", 200)
    end
  end
end
