# frozen_string_literal: true

require_relative "file_samples"

class AtomicSaveTest < Minitest::Test
  include FileSamples

  SAVES = ["array.save_npy(path)", "Fumo::NArray.save_npz(path, a: array)",
           "Fumo::NArray.save_safetensors(path, a: array)"].freeze

  def test_a_write_that_fails_leaves_the_old_file_and_nothing_else
    path = scratch("kept", "old")
    errors = in_child(<<~RUBY)
      path = #{path.dump}
      array = Fumo::UInt8.from_binary("x" * 100_000)
      array[1..].to_binary
      Signal.trap("XFSZ", "IGNORE")
      Process.setrlimit(:FSIZE, 50_000)
      [#{SAVES.map { |save| "(#{save} rescue $!.class)" }.join(", ")}]
    RUBY
    assert_equal [Errno::EFBIG] * 3, errors
    assert_equal [["kept"], "old"], [Dir.children(folder), File.read(path)]
  end

  def test_a_link_and_the_mode_survive
    File.chmod(0o640, scratch("real", "old"))
    File.symlink("real", scratch("link"))
    sample("i1").save_npy(scratch("link"))
    assert_equal ["real", 0o640], [File.readlink(scratch("link")), File.stat(scratch("real")).mode & 0o777]
    assert_same_array sample("i1"), Fumo::NArray.load_npy(scratch("real"))
  end

  def test_a_new_file_follows_the_umask
    sample("i1").save_npy(scratch("new"))
    assert_equal 0o666 & ~File.umask, File.stat(scratch("new")).mode & 0o777
  end

  def test_a_pipe_is_written_through
    File.mkfifo(scratch("pipe"))
    reader = Thread.new(scratch("pipe")) { |path| Fumo::NArray.load_npy(path) }
    sample("i1").save_npy(scratch("pipe"))
    assert_same_array sample("i1"), reader.value
    assert File.pipe?(scratch("pipe"))
  end
end
