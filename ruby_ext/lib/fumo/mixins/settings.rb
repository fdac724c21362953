# frozen_string_literal: true

module Fumo
  module Mixins
    # NArray's settings. Each namespace has its own, shared by its dtypes.
    module Settings
      DEFAULTS = { :@inspect_rows => 20, :@inspect_cols => 80, :@profile => 0.0 }.freeze

      def self.extended(narray)
        DEFAULTS.each { |name, value| narray.instance_variable_set(name, value) }
      end

      def alternative? = true

      # The most rows that `inspect` prints, or nil for all.
      def inspect_rows = setting(:@inspect_rows)

      def inspect_rows=(limit)
        change_limit(:@inspect_rows, limit)
      end

      # The longest line that `inspect` prints, or nil for no limit.
      def inspect_cols = setting(:@inspect_cols)

      def inspect_cols=(limit)
        change_limit(:@inspect_cols, limit)
      end

      def profile = setting(:@profile)

      def profile=(seconds)
        raise TypeError, "can't convert #{seconds.class} into Float" unless seconds.is_a?(Numeric)

        namespace::NArray.instance_variable_set(:@profile, seconds.to_f)
      end

      # Numo's switch traces its own loops, which Fumo does not have.
      def debug=(_enabled); end

      private

      def setting(name) = namespace::NArray.instance_variable_get(name)

      def change_limit(name, limit)
        raise TypeError, "no implicit conversion of #{limit.class} into Integer" if limit && !limit.respond_to?(:to_int)

        count = limit ? limit.to_int : 0
        namespace::NArray.instance_variable_set(name, count > 0 ? count : nil)
      end
    end
  end
end
