# frozen_string_literal: true

# The source of random views, for RandomProgram.
module RandomSubscripts
  private

  # `count` of `length` places, forwards, backwards or spaced out.
  def span(length, count)
    step = pick([1, 1, 1, 2, 3].select { |size| (count - 1) * size < length })
    room = length - ((count - 1) * step)
    first = pick([0, room - 1, below(room)])
    last = first + ((count - 1) * step)
    return "#{last}.step(#{first}, -#{step})" if one_in(5)

    step == 1 ? "#{first}..#{last}" : "#{first}.step(#{last}, #{step})"
  end

  def part_of(length) = pick([length, length - 1, length - 2, length / 2, length / 9, 1]).clamp(1..)

  # A list of `count` places, as an Array or as an array that is pending.
  def places(length, count, repeats:)
    if count > 8 || one_in(3)
      step = repeats ? 1 + below(12) : [7, 11, 13, 1].find { |size| size.gcd(length) == 1 }
      return "(xm::Int32.new(#{count}).seq * #{step} + #{below(length)}) % #{length}"
    end
    list = Array.new(count) { below(length) }
    list = (0...length).to_a.sample(count, random: @random) unless repeats || list.uniq == list
    list.inspect
  end

  # Subscripts for a part of `shape`, and the shape of that part.
  def part(shape, repeats: false)
    counts = shape.map { |length| one_in(2) ? length : part_of(length) }
    listed = one_in(3) ? below(shape.size) : nil
    subscripts = shape.zip(counts).map.with_index do |(length, count), axis|
      axis == listed || (listed && one_in(4)) ? places(length, count, repeats: repeats) : span(length, count)
    end
    [subscripts.join(", "), counts]
  end

  # A view of `array` that broadcasts to `shape`.
  def fitted(array, shape)
    return array.name if array.shape == shape && one_in(2)

    wanted = shape.last(array.shape.size)
    dropped = Array.new(array.shape.size - wanted.size) { |axis| below(array.shape[axis]) }
    spans = array.shape.last(wanted.size).zip(wanted).map do |length, count|
      span(length, length >= count && !one_in(8) ? count : 1)
    end
    "#{array.name}[#{[*dropped, *spans].join(", ")}]"
  end

  def element(array) = "#{array.name}[#{array.shape.map { |length| below(2 * length) - length }.join(", ")}]"

  def random_view(array)
    rank = array.shape.size
    pick([
           -> { "[#{part(array.shape).first}]" },
           -> { "[#{part(array.shape).first}]" },
           -> { "[#{part([array.size]).first}]" },
           -> { "[#{below(array.shape[0])}, false]" },
           -> { ".reverse(#{below(rank)})" },
           -> { ".transpose(*#{rank > 1 ? (0...rank).to_a.shuffle(random: @random) : []})" },
           -> { rank < 5 ? ".expand_dims(#{below(rank + 1)})" : ".flatten" },
           -> { rank > 1 ? ".diagonal" : ".view" },
           -> { ".flatten" }
         ]).call.then { |call| array.name + call }
  end
end
