# frozen_string_literal: true

# Elements on their way to and from Ruby, files and other libraries.
module ApiBench
  # Ruby's own objects.
  timed(:float, "to_a to_binary to_string get marshal_dump to_numo swap_byte hton to_network to_swapped") do |x, name|
    x.a.send(name)
  end
  dataless(:float, "to_host to_vacs") { |x, name| x.a.send(name) }
  timed(:float, "store_binary set") { |x, name| x.scratch.tap { |array| array.send(name, x.bytes) } }
  timed(:float, "marshal_load") { |x| x.type.allocate.marshal_load(x.record) }
  timed(:float, "each each_with_index map map_with_index") { |x, name| x.a.send(name) { |value, _| value } }
  timed(:float, "format format_to_a") { |x, name| x.a.send(name) }
  timed(:object, "+ * eq") { |x, name| x.a.send(name, x.b) }
  timed(:object, "sum max to_a") { |x, name| x.a.send(name) }
  timed(:object, "map") { |x| x.a.map { |value| value } }

  # Files. Saving to a path includes the wait for the disk.
  timed(:float, "save_npy") { |x| x.a.save_npy(StringIO.new) }
  timed(:float, "save_npz save_safetensors", "of arrays", on: :class) do |x, name|
    x.type.send(name, x.path("saved"), { a: x.a })
  end
  timed(:float, "load_npy", on: :class) { |x| x.type.load_npy(x.npy) }
  timed(:float, "load_npz", on: :class) { |x| x.type.load_npz(x.npz).values }
  timed(:float, "load_safetensors", on: :class) { |x| x.type.load_safetensors(x.safetensors, mmap: false).values }
  dataless(:float, "safetensors_metadata", on: :class) { |x| x.type.safetensors_metadata(x.safetensors) }

  # Other libraries' memory. An exported tensor is taken back at once, or copies would pile up until a collection.
  timed(:float, "to_dlpack") { |x| x.type.from_dlpack(x.a.to_dlpack, share: true) }
  timed(:float, "from_dlpack", on: :class) { |x| x.type.from_dlpack(x.exported.to_dlpack(share: true)) }
  timed(:float, "from_memory_view", on: :class) { |x| x.type.from_memory_view(x.exported) }
end
