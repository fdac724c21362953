# frozen_string_literal: true

# The source of calls to any method with any arguments, for RandomProgram. Most raise. None may crash, hang, blame
# Fumo, or end differently under other settings.
module RandomMisuse
  # These print, change settings, take paths or addresses, or make as many arrays as they are asked to.
  LEFT_OUT = /debug|profile|inspect_|srand|save_|load_|safetensors|dlpack|memory_view|_numo|split|\Aallocate|\Anew\z/
  VALUES = %w[0 0 1 1 2 3 -1 -2 63 64 2**56 2**62 2**63-1 -2**63 2**64 0.5 -0.0 1e300 Float::NAN Float::INFINITY 1i 1/3r
              nil true false :new :sum 1.to_s nil.to_s (0..1) (1..0) (-1...9) (..2**63) (0..-1).step(2**62) 3.step(0,-1)
              (0.5..2) [] [0] [1,1] [-1,0,1] [[1,2],[3]] [[]] [2**62,4] [nil] [0,2**55,2**55] xm::Int8 xm::Bit].freeze
  ARRAYS = %w[new(2) zeros(0) zeros(2,0) zeros(0,3) cast(1) ones(1) ones(2) ones(3,3) ones(1,2,3,3) ones(2,2,2,2)
              ones(*[1]*62) ones(4,4)[[1,1],1..2] ones(3).inplace ones(3).freeze].freeze
  KEYWORDS = %w[axis axis axis keepdims nan minlength ddof eps stride pad alpha beta largest].freeze

  private

  def misuse
    return change if @portable

    receiver, names = callee
    arguments = Array.new(pick([0, 1, 1, 1, 2, 2, 3, 4])) { one_in(3) ? odd_array : pick(VALUES) }
    arguments << "#{pick(KEYWORDS)}: #{pick(VALUES)}" if one_in(4)
    "glance(#{receiver}.public_send(#{[pick(names.grep_v(LEFT_OUT).sort).inspect, *arguments].join(", ")}))"
  end

  def callee
    type = pick([any_type, any_type, any_type, :Bit, :RObject])
    owner = namespace.const_get(type)
    case below(10)
    when 0 then ["xm::#{type}", owner.methods - Object.methods]
    when 1 then ["xm::NMath", namespace::DFloat::Math.methods - Module.methods]
    else [odd_array(type), owner.instance_methods - Object.instance_methods]
    end
  end

  def odd_array(type = pick([any_type, :Int32, :Bit]))
    array = any
    array.size < 5000 && one_in(4) ? "#{array.name}.dup" : "xm::#{type}.#{pick(ARRAYS)}"
  end
end
