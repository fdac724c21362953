# frozen_string_literal: true

require_relative "ruby_ext/lib/fumo/version"

Gem::Specification.new do |spec|
  spec.name = "fumo"
  spec.version = Fumo::VERSION
  spec.authors = ["The Fumo authors"]
  spec.license = "MIT"
  spec.summary = "Runs Numo and Cumo programs as fused kernels, on the CPU or an NVIDIA GPU"
  spec.description = "Fumo is a drop-in for Numo::NArray and Cumo that records array operations and compiles them " \
                     "into few, fused kernels, with LLVM on the CPU and NVRTC on a GPU."
  spec.metadata["rubygems_mfa_required"] = "true"
  spec.required_ruby_version = ">= 3.1"

  # `sig` is a link, since RBS looks for a gem's signatures at its top.
  patterns = %w[CHANGELOG.md CMakeLists.txt LICENSE README.md ruby_ext/extconf.rb sig/**/*
                {cmake,docs,engine,jit,kernel_cache,runtime,templates}/**/* ruby_ext/{ext,include}/**/*
                ruby_ext/lib/**/*.rb]
  spec.files = Dir.glob(patterns, base: __dir__).select { |path| File.file?(File.join(__dir__, path)) }
  spec.extensions = ["ruby_ext/extconf.rb"]
  spec.require_paths = ["ruby_ext/lib"]
  spec.bindir = "ruby_ext/exe"
  spec.executables = ["fumo"]

  spec.add_dependency "rubyzip", ">= 2.3", "< 4"
end
