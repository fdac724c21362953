# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "numo-narray-alt"
  # Rover needs 0.10 or later, and numo-linalg-alt and numo-pocketfft one before 0.11.
  spec.version = "0.10.99"
  spec.authors = ["The Fumo authors"]
  spec.license = "MIT"
  spec.summary = "Stands in for numo-narray-alt, so that Fumo satisfies a dependency on it"
  spec.metadata["rubygems_mfa_required"] = "true"
  # The name is another project's, so this gem is for no public server.
  spec.metadata["allowed_push_host"] = "none"
  spec.required_ruby_version = ">= 3.1"

  spec.files = Dir.glob("numo/lib/**/*.rb", base: __dir__)
  spec.require_paths = ["numo/lib"]

  spec.add_dependency "fumo"
end
