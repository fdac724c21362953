# frozen_string_literal: true

# Finds the header as the extensions written for Numo do.
require "mkmf"
require "numo/narray"

folder = $LOAD_PATH.find { |path| File.exist?(File.join(path, "numo/numo/narray.h")) }
abort "numo/narray.h is not on the load path" unless folder

MakeMakefile::CONFIG["optflags"] = "-O0"
$INCFLAGS << " -I#{File.join(folder, "numo").shellescape}" # rubocop:disable Style/GlobalVars
create_makefile("probe")
