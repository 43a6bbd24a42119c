module WebDevMcpProbe
  # What happened in one request.
  class Story
    MOST_EVENTS = Hash.new(50).merge!("sql" => 1000, "ran" => 1000, "log" => 200, "outgoing" => 200).freeze
    MOST_KEPT = 500
    RUN = Random.urandom(4).unpack1("H*")
    @said = {}
    @count = 0

    class << self
      def current = Thread.current[:web_dev_mcp_story]
      def now = Process.clock_gettime(Process::CLOCK_REALTIME, :float_millisecond)
      def clock = Process.clock_gettime(Process::CLOCK_MONOTONIC, :float_millisecond)
      def unobserved(what) = tell_once(kind: "unobserved", what: what)

      # Workers that are forked share the rest of the id.
      def next_id = "#{RUN}-#{Process.pid.to_s(36)}-#{LOCK.synchronize { @count += 1 }.to_s(36)}"

      # Yields the story that this thread is in, if any.
      def with
        story = current
        WebDevMcpProbe.quietly { yield story } if story
      end

      # For what holds for the whole process.
      def tell_once(event)
        return if @said[event] || @said.size >= MOST_EVENTS.default
        @said[event] = true
        Channel.write(time: now, events: [event])
      end
    end

    # `seen` is what each part of the probe has to remember.
    attr_reader :id, :env, :orders, :status, :seen

    def initialize(env)
      @env = env
      @id = Story.next_id
      @orders = Channel.orders
      @began = Story.clock
      url = "#{env["SCRIPT_NAME"]}#{env["PATH_INFO"]}#{"?#{env["QUERY_STRING"]}" unless env["QUERY_STRING"].to_s.empty?}"
      @head = { id: @id, time: Story.now, method: env["REQUEST_METHOD"], url: WebDevMcpProbe.clip(url, 1000) }
      @events = []
      @endings = []
      @counts = Hash.new(0)
      @dropped = 0
      @seen = {}
      @settled = {}.compare_by_identity
    end

    def write? = !%w[GET HEAD OPTIONS].include?(@head[:method])
    def controller = env["action_controller.instance"]
    def told?(kind) = @counts[kind] > 0
    def first?(key) = !seen.key?(key) && (seen[key] = true)

    def room_for?(kind)
      fits = (@counts[kind] += 1) <= MOST_EVENTS[kind]
      @dropped += 1 unless fits
      fits
    end

    def add(event, at_once: false)
      put(event, at_once: at_once) if room_for?(event[:kind])
    end

    # A streaming action goes on in a thread of its own, after the story has ended.
    def put(event, at_once: false)
      at_once || !@events ? Channel.write(**@head, time: Story.now, events: [event]) : @events << event
    end

    # Called as the request ends, when it is known what came of something.
    def at_end(&ending)
      @endings << ending if @endings.size < MOST_KEPT
    end

    # It needs no further word, nor do those that led to it.
    def settle(error)
      while error && !settled?(error) && @settled.size < MOST_KEPT
        @settled[error] = true
        error = error.cause
      end
    end

    def settled?(error) = @settled.key?(error)

    def finish(status, handler)
      @status = status
      @endings.each { |ending| WebDevMcpProbe.quietly(&ending) }
      events = @events
      @events = nil
      Channel.write(**@head, status: status, ms: (Story.clock - @began).round(2), handler: handler, events: events, dropped: @dropped)
    end
  end
end
