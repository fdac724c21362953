# frozen_string_literal: true

# Seeing what the engine does. The reports load at first use, so that `require` stays quick.
module Fumo
  autoload :Explanation, File.expand_path("reports/explanation.rb", __dir__)
  autoload :Profile, File.expand_path("reports/profile.rb", __dir__)

  Native::Tools.library_folder = __dir__

  class << self
    # The kernels that computing the arrays, or the block's value, would take. It computes nothing. With a block, it
    # also knows each operation's line, and shows the flushes that the block itself caused.
    def explain(*arrays, source: false, backend: self.backend)
      raise ArgumentError, "Fumo.explain needs an array or a block" if arrays.empty? && !block_given?

      watching(Native::Tools.start_capture) do |capture|
        arrays += [yield].flatten.select { |value| lazy?(value) } if block_given?
        Explanation.new(Native::Tools.read_capture(capture, backend, *arrays), backend: backend, source: source)
      end
    end

    # Times the launches and waits of the block. With `trace`, the result can also write a timeline.
    def profile(trace: false)
      raise ArgumentError, "Fumo.profile needs a block" unless block_given?

      watching(Native::Tools.start_profiler(trace)) do |profiler|
        yield
        Profile.new(**Native::Tools.read_profile(profiler))
      end
    end

    private

    def watching(watcher)
      yield watcher
    ensure
      Native::Tools.stop(watcher)
    end

    def lazy?(value) = value.is_a?(Scalar) || value.is_a?(Mixins::ArrayMethods)
  end
end
