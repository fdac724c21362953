# frozen_string_literal: true

# Configures Fumo's CMake build, and writes the Makefile through which RubyGems runs it. Arguments go to CMake:
#
#   gem install fumo -- -DFUMO_CUDA=OFF
require "etc"
require "fileutils"
require "rbconfig"
require "shellwords"

# A compiler may need this much for one file.
BYTES_PER_JOB = 1 << 30

def installed?(program)
  ENV.fetch("PATH", "").split(File::PATH_SEPARATOR).any? { |folder| File.executable?(File.join(folder, program)) }
end

def jobs
  free = File.read("/proc/meminfo")[/^MemAvailable:\s*(\d+)/, 1].to_i * 1024
  ENV.fetch("CMAKE_BUILD_PARALLEL_LEVEL") { (free / BYTES_PER_JOB).clamp(1, Etc.nprocessors) }
end

def for_make(*words) = words.map(&:to_s).shelljoin.gsub("$", "$$")

abort "Fumo runs on Linux only." unless RUBY_PLATFORM.include?("linux")

# CMake looks for everything else.
tools = { "cmake" => "cmake", "make" => "make", "pkg-config" => "pkg-config" }
tools["c++"] = "g++" unless ENV.key?("CXX")
missing = tools.reject { |program, _| installed?(program) }.values
abort "Fumo needs more packages. On Debian or Ubuntu: apt-get install #{missing.join(" ")}" unless missing.empty?

root = File.expand_path("..", __dir__)
build = File.join(root, "build-gem")
FileUtils.rm_rf(build)
configured = system("cmake", "-S", root, "-B", build, "-G", "Unix Makefiles", "-DRUBY=#{RbConfig.ruby}",
                    "-DFUMO_TESTS=OFF", "-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF", *ARGV)
exit 1 unless configured

# RubyGems runs `make clean` before it builds, so it is `install` that removes the build.
File.write("Makefile", <<~MAKE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}

  all:
  \t#{for_make("cmake", "--build", build, "--target", "fumo_ext", "--parallel", jobs)}

  install:
  \tinstall --strip -D -t "$(DESTDIR)$(sitearchdir)/fumo" #{for_make(build)}/lib/fumo/*.so
  \t#{for_make("rm", "-rf", build)}

  clean:
MAKE
