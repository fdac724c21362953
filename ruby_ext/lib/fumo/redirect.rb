# frozen_string_literal: true

module Fumo
  # Makes a program's own `require "numo/narray"` or `require "cumo"` load Fumo in that library's place. A namespace
  # is defined only when it is asked for, since programs test for `Cumo` to choose their path.
  module Redirect
    LIBRARY = %r{\A(numo|cumo)(?:/|\.rb\z|\z)}

    def require(feature)
      library = File.path(feature)[LIBRARY, 1]
      loaded = library && super("fumo/#{library}")
      super || loaded || false
    end

    # Bundler calls Kernel.require.
    Kernel.singleton_class.prepend(dup)
    private :require
    Object.prepend(self)
  end

  private_constant :Redirect
end
