#include "tools/xdpgen/emit/c_filter.h"

#include <fmt/core.h>
#include <linux/bpf_common.h>

#include <array>
#include <set>

#include "tools/xdpgen/emit/pipeline.h"

namespace edgeutils::xdpgen::emit {
namespace {

using packet::ClassicInstruction;

std::string c_load(const ClassicInstruction& step) {
  const char target = BPF_CLASS(step.code) == BPF_LD ? 'a' : 'x';
  const auto read = [&](const std::string& offset, int size, std::string_view value) {
    return fmt::format("if ((read = read_bytes(p, {}, {})) < 0) return 0;\n  {} = {};", offset,
                       size, target, value);
  };
  const int size = 4 >> (BPF_SIZE(step.code) / 8);
  switch (BPF_MODE(step.code)) {
    case BPF_IMM: return fmt::format("{} = {}u;", target, step.k);
    case BPF_MEM: return fmt::format("{} = memory[{}];", target, step.k);
    case BPF_LEN: return fmt::format("{} = frame_length(p);", target);
    case BPF_ABS: return read(std::to_string(step.k), size, "read");
    case BPF_IND: return read(fmt::format("x + {}", step.k), size, "read");
    default: return read(std::to_string(step.k), 1, "(read & 15) * 4");
  }
}

std::string c_operand(const ClassicInstruction& step) {
  return BPF_SRC(step.code) == BPF_X ? "x" : fmt::format("{:#x}u", step.k);
}

std::string c_arithmetic(const ClassicInstruction& step) {
  constexpr std::array<std::string_view, 11> kSymbols{"+",  "-",  "*", "/", "|", "&",
                                                      "<<", ">>", "",  "%", "^"};
  const int operation = BPF_OP(step.code);
  if (operation == BPF_NEG) return "a = -a;";
  std::string plain = fmt::format("a {}= {};", kSymbols.at(operation >> 4), c_operand(step));
  if (BPF_SRC(step.code) != BPF_X) return plain;
  if (operation == BPF_DIV || operation == BPF_MOD) return "if (x == 0) return 0;\n  " + plain;
  return operation == BPF_LSH || operation == BPF_RSH ? "if (x > 31) a = 0; else " + plain : plain;
}

std::string c_jump(const ClassicInstruction& step, std::size_t next,
                   std::set<std::size_t>& labels) {
  const auto go = [&](std::size_t distance) {
    labels.insert(next + distance);
    return fmt::format("goto step_{};", next + distance);
  };
  if (BPF_OP(step.code) == BPF_JA) {
    if (step.k > INT32_MAX) throw Inexpressible("run the loop of 'protochain'");
    return go(step.k);
  }
  constexpr std::array<std::string_view, 5> kRelations{"", "==", ">", ">=", "&"};
  return fmt::format("if (a {} {}) {} else {}", kRelations.at(BPF_OP(step.code) >> 4),
                     c_operand(step), go(step.jump_true), go(step.jump_false));
}

}  // namespace

std::string classic_filter_in_c(const packet::ClassicFilter& filter, const std::string& name) {
  std::string text = fmt::format(
      "\nINLINE int {}(const struct packet *p) {{\n  u32 a = 0, x = 0, memory[16];\n  s64 read;\n",
      name);
  std::set<std::size_t> labels;
  std::size_t index = 0;
  for (const ClassicInstruction& step : filter.program()) {
    if (labels.contains(index)) text += fmt::format("step_{}:\n", index);
    ++index;
    text += "  ";
    switch (BPF_CLASS(step.code)) {
      case BPF_LD:
      case BPF_LDX: text += c_load(step); break;
      case BPF_ST: text += fmt::format("memory[{}] = a;", step.k); break;
      case BPF_STX: text += fmt::format("memory[{}] = x;", step.k); break;
      case BPF_ALU: text += c_arithmetic(step); break;
      case BPF_JMP: text += c_jump(step, index, labels); break;
      case BPF_RET: text += step.k == 0 ? "return 0;" : "return 1;"; break;
      default: text += step.code == BPF_MISC ? "x = a;" : "a = x;";
    }
    text += '\n';
  }
  return text + "}\n";
}

}  // namespace edgeutils::xdpgen::emit
