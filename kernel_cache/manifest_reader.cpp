#include <algorithm>
#include <charconv>
#include <format>

#include "engine/plan/graph_fields.hpp"
#include "kernel_cache/graph_check.hpp"
#include "kernel_cache/manifest.hpp"

namespace fumo {
namespace {

constexpr std::int64_t kManifestVersion = 1;
constexpr std::size_t kQuotedLength = 40;

[[noreturn]] void refuse_line(const std::string& reason) { fail(ErrorKind::Argument, reason); }

/// The words of one line. A bracket is a word of its own.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) { advance(); }

  [[nodiscard]] bool done() const { return word_.empty(); }
  bool accept(std::string_view wanted) {
    if (word_ != wanted) return false;
    advance();
    return true;
  }
  void expect(std::string_view wanted) {
    if (!accept(wanted)) expected(std::format("\"{}\"", wanted));
  }
  void expect_end() const {
    if (!done()) expected("the end of the line");
  }

  /// The number of the name, among those that `name_at` gives for 0...count.
  template <class Choice, class NameAt>
  Choice choose(const char* what, std::size_t count, const NameAt& name_at) {
    for (std::size_t i = 0; i < count && !done(); ++i) {
      if (accept(name_at(i))) return static_cast<Choice>(i);
    }
    expected(what);
  }

  std::int64_t number(std::string_view prefix = "") {
    std::int64_t value = 0;
    if (!word_.starts_with(prefix) || !is_number(word_.substr(prefix.size()), value)) {
      expected(prefix.empty() ? "a number" : "a node, such as %0");
    }
    advance();
    return value;
  }

  /// A number, then "?" if it varies, or its step with a sign.
  void add_integer(RecordedGraph& recorded) {
    const std::size_t split = std::min(word_.find_first_of("?+-", 1), word_.size());
    const std::string_view suffix = word_.substr(split);
    std::int64_t value = 0;
    std::int64_t step = 0;
    const bool has_step = !suffix.empty() && suffix != "?";
    if (!is_number(word_.substr(0, split), value) ||
        (has_step && !is_number(suffix.substr(suffix[0] == '+' ? 1 : 0), step))) {
      expected("a number");
    }
    if (step < -kMaxElements || step > kMaxElements) refuse_line("a step is too large");
    recorded.graph.integers.push_back(value);
    recorded.varying.push_back(!suffix.empty());
    recorded.steps.push_back(step);
    advance();
  }

  /// Gives their count.
  std::uint8_t add_list(RecordedGraph& recorded) {
    expect("[");
    std::uint8_t count = 0;
    for (; !accept("]"); ++count) {
      if (count == kMaxRank) refuse_line("there are too many axes");
      add_integer(recorded);
    }
    return count;
  }

 private:
  static bool is_number(std::string_view text, std::int64_t& value) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
  }

  void advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    word_ = rest_.substr(0, std::max<std::size_t>(rest_.find_first_of(" \t\r[]()"), 1));
    rest_.remove_prefix(word_.size());
  }

  [[noreturn]] void expected(const std::string& what) const {
    std::string shown(word_.substr(0, kQuotedLength));
    std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    refuse_line(std::format("expected {}, but found {}", what, done() ? "the end of the line" : '"' + shown + '"'));
  }

  std::string_view rest_, word_;
};

Op read_op(Words& words) {
  return words.choose<Op>("an operation", kOps.size(), [](std::size_t i) { return kOps[i].name; });
}

void read_option(Words& words, FlushNode& node, RecordedGraph& recorded) {
  if (node.kind == NodeKind::Update) {
    words.expect("corner");
    words.add_integer(recorded);
  } else if (node.kind == NodeKind::Reduce) {
    while (words.accept("axis")) {
      const std::int64_t axis = words.number();
      if (axis < 0 || axis >= node.rank) refuse_line("there is no such axis");
      node.option |= static_cast<std::int64_t>(axis_bit(static_cast<int>(axis)));
    }
  } else if (node.kind == NodeKind::Call && node.routine == Routine::Scan) {
    node.option = static_cast<std::int64_t>(read_op(words));
  } else if (words.accept("option")) {
    node.option = words.number();
  }
}

FlushEdge read_edge(Words& words, const FlushNode& node, RecordedGraph& recorded) {
  FlushEdge edge;
  if (!words.accept("none")) {
    const std::int64_t source = words.number("%");
    if (source < 0 || source >= std::ssize(recorded.graph.nodes)) refuse_line("an operand must be an earlier node");
    edge.source = static_cast<std::int32_t>(source);
  }
  edge.rank = has_own_shapes(node.kind) ? words.add_list(recorded) : static_cast<std::uint8_t>(node.rank);
  if (words.accept("at")) {
    edge.form = EdgeForm::Dense;
    words.add_integer(recorded);
    if (words.accept("by")) {
      edge.form = EdgeForm::Strided;
      if (words.add_list(recorded) != edge.rank) refuse_line("each axis needs one stride");
    }
  }
  words.expect(")");
  return edge;
}

void read_node(Words& words, RecordedGraph& recorded) {
  words.expect(std::format("%{}", recorded.graph.nodes.size()));
  FlushNode node;
  node.kind =
      words.choose<NodeKind>("a kind of node", kNodeKindNames.size(), [](std::size_t i) { return kNodeKindNames[i]; });
  if (node.kind == NodeKind::Map || node.kind == NodeKind::Reduce) node.op = read_op(words);
  if (node.kind == NodeKind::Call) {
    node.routine =
        words.choose<Routine>("a routine", 256, [](std::size_t i) { return name_of(static_cast<Routine>(i)); });
  }
  node.dtype = words.choose<DType>("a dtype", kDTypes.size(), [](std::size_t i) { return kDTypes[i].name; });
  node.rank = words.add_list(recorded);
  read_option(words, node, recorded);
  node.across = words.accept("across");
  node.addresses = words.accept("addresses");
  node.output = words.accept("output");
  while (node.arity < node.edges.size() && words.accept("(")) {
    const FlushEdge edge = read_edge(words, node, recorded);
    node.edges[node.arity++] = edge;
  }
  recorded.graph.nodes.push_back(node);
}

class ManifestReader {
 public:
  explicit ManifestReader(const std::string& name) : name_(name) {}

  std::vector<RecordedGraph> read(std::string_view text) && {
    try {
      do {
        const std::size_t end = std::min(text.find('\n'), text.size());
        ++line_;
        read_line(Words(text.substr(0, end)));
        text.remove_prefix(std::min(end + 1, text.size()));
      } while (!text.empty());
      if (in_graph_) refuse_line("the file ends inside a graph");
    } catch (const Error& error) {
      fail(ErrorKind::Argument, std::format("{}:{}: {}", name_, line_, error.what()));
    }
    return std::move(graphs_);
  }

 private:
  void read_line(Words words) {
    if (line_ == 1) {
      read_header(words);
    } else if (words.done() || words.accept("#")) {
      return;
    } else if (!in_graph_) {
      start_graph(words);
    } else if (words.accept("end")) {
      end_graph();
    } else {
      node_lines_.push_back(line_);
      read_node(words, graphs_.back());
    }
    words.expect_end();
  }

  static void read_header(Words& words) {
    if (!words.accept("fumo") || !words.accept("manifest")) refuse_line("this is not a Fumo manifest");
    const std::int64_t version = words.number();
    if (version == kManifestVersion) return;
    refuse_line(std::format(
        "this manifest has version {}, and this Fumo reads version {}; {}", version, kManifestVersion,
        version > kManifestVersion ? "it is from a newer Fumo, so upgrade or record it again" : "record it again"));
  }

  void start_graph(Words& words) {
    words.expect("graph");
    RecordedGraph& recorded = graphs_.emplace_back();
    recorded.origin = std::format("{}:{}", name_, line_);
    if (words.accept("for")) {
      recorded.target = words.choose<Target>(
          "cpu or cuda", 2, [](std::size_t i) { return static_cast<Target>(i) == Target::Cpu ? "cpu" : "cuda"; });
    }
    in_graph_ = true;
  }

  void end_graph() {
    if (node_lines_.empty()) refuse_line("the graph is empty");
    if (const auto fault = find_fault(graphs_.back().graph)) {
      line_ = node_lines_[fault->node];
      refuse_line(fault->reason);
    }
    node_lines_.clear();
    in_graph_ = false;
  }

  const std::string& name_;
  std::int64_t line_ = 0;
  bool in_graph_ = false;
  std::vector<std::int64_t> node_lines_;
  std::vector<RecordedGraph> graphs_;
};

}  // namespace

std::vector<RecordedGraph> parse_manifest(std::string_view text, const std::string& name) {
  return ManifestReader(name).read(text);
}

}  // namespace fumo
