# frozen_string_literal: true

require "fumo"

# Programs tell whether there is a GPU by whether this file loads.
unless Fumo.backend == :cuda
  raise LoadError, "cumo needs a GPU, and Fumo runs on the CPU here; require \"fumo/cumo\" to run Cumo's API on it"
end

require "fumo/cumo"
