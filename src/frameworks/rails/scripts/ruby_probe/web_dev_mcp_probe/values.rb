module WebDevMcpProbe
  # Values as short texts. None of the user's code runs for them: no `inspect`, reader, `method_missing` or lazy query.
  module Values
    LONGEST = 120
    MOST_ITEMS = 6
    MOST_NAMES = 10
    UNKNOWN = Object.new
    KERNEL = %i[class instance_variable_get instance_variable_defined? instance_variables].to_h { |name| [name, Kernel.instance_method(name)] }
    STEP = /&?\.[a-z_]\w*[?!]?|\[(?::\w+|"[^"\\#]*"|'[^'\\]*'|\d+|[a-z_]\w*)\]/
    CHAIN = /(?<![\w.:@$])(@?[a-z_]\w*)(?![\w?!(]|:(?!:))((?:#{STEP})*)/
    # The text of a string, but for what it interpolates, and a comment.
    PROSE = /(?<!\[)(?:'[^'\n]*'|"[^"\n]*")|\s#\s.*/

    class << self
      def class_of(value) = KERNEL[:class].bind_call(value)
      def kind?(value, name) = class_of(value).ancestors.any? { |kind| NAME.bind_call(kind) == name }

      def show(value)
        text = WebDevMcpProbe.quietly { text_of(value, 2) } || "#<#{name_of(value)}>"
        WebDevMcpProbe.clip(text, LONGEST) + (text.size > LONGEST ? "…" : "")
      end

      # By their spelling there, each chain as far as it can be followed. Without a binding, only what `owner` holds.
      def in_line(file, line, scope, owner = scope.receiver)
        code = Stacks.lines_of(file)[line - 1].gsub(PROSE) { |text| text.scan(/#\{(.*?)\}/).join(" ") }
        code = code.scan(/<%=?(.*?)(?:%>|$)/).join(" ") if file.end_with?(".erb") && code.include?("<%")
        code.sub(/\A\s*@?\w+\s*=(?![=~])/, "").scan(CHAIN).filter_map do |name, steps|
          value = named(name, scope, owner)
          next if UNKNOWN.equal?(value)
          steps.scan(STEP).each do |step|
            inner = follow(value, step, scope)
            break if UNKNOWN.equal?(inner)
            name += step.delete_prefix("&")
            value = inner
          end
          [name, show(value)]
        end.first(MOST_NAMES).to_h
      end

      # What a method's last condition tested, what its last line read, and what it worked out.
      def on_leaving(file, lines, scope)
        telling = lines.select { |line| line == lines.last || Stacks.lines_of(file)[line - 1].match?(/\b(?:if|unless|elsif)\b/) }
        worked_out = scope.local_variables.last(MOST_ITEMS).reverse.to_h { |name| [name.to_s, show(scope.local_variable_get(name))] }
        {}.merge(*telling.map { |line| in_line(file, line, scope) }, worked_out)
      end

      private

      def name_of(value) = NAME.bind_call(class_of(value))
      def held(value, name) = KERNEL[:instance_variable_get].bind_call(value, name)
      def record?(value) = kind?(value, "ActiveRecord::Base")
      def parameters?(value) = kind?(value, "ActionController::Parameters")

      def named(name, scope, owner)
        return held(owner, name) if name.start_with?("@")
        return scope.local_variable_get(name) if scope&.local_variable_defined?(name)
        return held(Story.current&.controller, :@_params) || UNKNOWN if name == "params" && !Stacks.definition_of(Stacks.method_of(owner, name))
        read(owner, name)
      rescue NameError
        UNKNOWN
      end

      def follow(value, step, scope)
        return read(value, step.sub(/\A&?\./, "")) unless step.start_with?("[")
        key = key_of(step[1..-2], scope)
        value = held(value, :@parameters) if parameters?(value)
        key = key.to_s if Symbol === key && kind?(value, "ActiveSupport::HashWithIndifferentAccess")
        return Array.instance_method(:at).bind_call(value, key) if Array === value && Integer === key
        return UNKNOWN unless Hash === value && (Symbol === key || String === key || Integer === key)
        # The hash says more than the nil of a key that it lacks.
        Hash.instance_method(:fetch).bind_call(value, key, UNKNOWN)
      end

      def key_of(text, scope)
        case text
        when /\A:/ then text[1..].to_sym
        when /\A["']/ then text[1..-2]
        when /\A\d/ then text.to_i
        else scope&.local_variable_defined?(text) ? scope.local_variable_get(text) : UNKNOWN
        end
      end

      # What a column, a loaded association or an `attr_reader` would give.
      def read(owner, name)
        reader = Stacks.method_of(owner, name)
        return UNKNOWN unless reader
        if record?(owner) && !Stacks.definition_of(reader)
          association = held(owner, :@association_cache)&.[](name.to_sym)
          return association.target if association&.loaded?
          return column(held(owner, :@attributes)[name]) if held(owner, :@attributes).key?(name)
        end
        is_plain = reader.source_location && reader.arity == 0 && !RubyVM::InstructionSequence.of(reader)
        is_plain ? held(owner, "@#{reader.original_name}") : UNKNOWN
      end

      # Casting may run a type of the user's, or decrypt.
      def column(attribute)
        is_plain = NAME.bind_call(attribute.type.class)&.match?(/\AActive(?:Model|Record)::(?:Type|ConnectionAdapters)::(?!Serialized)/)
        # Reading the attribute itself would mark it as accessed.
        attribute.has_been_read? ? attribute.value : is_plain ? attribute.type_cast(attribute.value_before_type_cast) : UNKNOWN
      end

      def listed(items, depth, &text)
        return items.empty? ? "" : "…" if depth == 0
        [*items.first(MOST_ITEMS).map(&text), *("…" if items.size > MOST_ITEMS)].join(", ")
      end

      def text_of(value, depth)
        case value
        when nil, true, false, Integer, Float, Symbol, Rational then value.inspect
        when String then String.new(value)[0, LONGEST].inspect
        when Module then NAME.bind_call(value).to_s
        when Array then "[#{listed(Array.instance_method(:first).bind_call(value, MOST_ITEMS + 1), depth) { |item| text_of(item, depth - 1) }}]"
        when Hash then "{#{listed(pairs_of(value), depth) { |key, item| "#{Symbol === key ? "#{key}:" : "#{text_of(key, 0)} =>"} #{text_of(item, depth - 1)}" }}}"
        else object_text(value, depth)
        end
      end

      def pairs_of(hash)
        pairs = []
        Hash.instance_method(:each_pair).bind_call(hash) { |key, item| break if pairs.push([key, item]).size > MOST_ITEMS }
        pairs
      end

      def object_text(value, depth)
        name = name_of(value)
        return value.to_s if %w[BigDecimal Date DateTime Time ActiveSupport::TimeWithZone Pathname].include?(name)
        return text_of(held(value, :@parameters).except("controller", "action", "authenticity_token"), depth) if parameters?(value)
        if kind?(value, "ActiveRecord::Relation")
          return "#<relation of #{NAME.bind_call(value.klass)}, #{value.loaded? ? "loaded" : "not run"}>"
        end
        fields = depth > 0 ? fields_of(value).reject { |_, item| UNKNOWN.equal?(item) } : []
        "#<#{name}#{" " if fields.any?}#{listed(fields, depth) { |field, item| "#{field}: #{text_of(item, depth - 1)}" }}>"
      end

      def fields_of(value)
        if record?(value)
          attributes = held(value, :@attributes)
          attributes.keys.first(MOST_ITEMS + 1).map { |name| [name, column(attributes[name])] }
        elsif Struct === value then Struct.instance_method(:each_pair).bind_call(value).to_a
        elsif Stacks.own?(Object.const_source_location(name_of(value))&.first)
          KERNEL[:instance_variables].bind_call(value).grep_v(/\A@_/).map { |name| [name[1..], held(value, name)] }
        else []
        end
      end
    end
  end
end
