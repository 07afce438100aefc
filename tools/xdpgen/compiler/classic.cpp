#include "tools/xdpgen/compiler/classic.h"

#include <linux/filter.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tools/xdpgen/compiler/frame.h"

namespace edgeutils::xdpgen {
namespace {

using packet::ClassicInstruction;

// The first four outlast a call.
constexpr Register kAccumulator = r6;
constexpr Register kIndex = r7;
constexpr Register kContext = r8;
constexpr Register kWireLength = r9;
constexpr Register kFirstByte = r3;
constexpr Register kPastLastByte = r4;
constexpr Register kCursor = r5;
constexpr Register kTemporary = r0;
constexpr std::uint32_t kLongestFrame = 0xffff;  // The verifier follows no packet pointer further.

bool is_known(const ClassicInstruction& instruction, std::size_t following) {
  const int code = instruction.code;
  switch (code) {
    case BPF_LD | BPF_MEM:
    case BPF_LDX | BPF_MEM:
    case BPF_ST:
    case BPF_STX: return instruction.k < BPF_MEMWORDS;
    case BPF_JMP | BPF_JA: return instruction.k < following;
    case BPF_LD:
    case BPF_LDX:
    case BPF_LD | BPF_LEN:
    case BPF_LDX | BPF_LEN:
    case BPF_LDX | BPF_B | BPF_MSH:
    case BPF_RET:
    case BPF_RET | BPF_A:
    case BPF_MISC | BPF_TAX:
    case BPF_MISC | BPF_TXA:
    case BPF_ALU | BPF_NEG: return true;
    default: break;
  }
  if (code > 0xff) return false;
  const int operation = BPF_OP(code);
  switch (BPF_CLASS(code)) {
    case BPF_LD:
      return BPF_SIZE(code) != BPF_DW && (BPF_MODE(code) == BPF_ABS || BPF_MODE(code) == BPF_IND);
    case BPF_ALU: return operation <= BPF_XOR && operation != BPF_NEG;
    case BPF_JMP:
      return operation >= BPF_JEQ && operation <= BPF_JSET && instruction.jump_true < following &&
             instruction.jump_false < following;
    default: return false;
  }
}

class ClassicTranslator {
 public:
  ClassicTranslator(Assembler& code, std::span<const ClassicInstruction> program, Label accept,
                    Label reject)
      : code_(code), program_(program), accept_(accept), reject_(reject) {
    for (std::size_t i = 0; i < program.size(); ++i) starts_.push_back(code.label());
  }

  void write() {
    code_.move(kContext, r1);
    code_.move(kWireLength, r2);
    find_first_buffer();
    code_.move(kAccumulator, 0);
    code_.move(kIndex, 0);
    clear_words_that_are_read();
    for (std::size_t i = 0; i < program_.size(); ++i) {
      code_.bind(starts_[i]);
      translate(program_[i], i + 1);
    }
  }

 private:
  static Memory word(std::uint32_t number) {
    return {Register::stack, offset_of(Slot::count) + 4 - 4 * static_cast<int>(number), 4};
  }

  static Operand operand_of(const ClassicInstruction& instruction) {
    return BPF_SRC(instruction.code) == BPF_X ? Operand(kIndex) : Operand(instruction.k);
  }

  void find_first_buffer() {
    code_.load(kFirstByte, {kContext, offsetof(xdp_md, data), 4});
    code_.load(kPastLastByte, {kContext, offsetof(xdp_md, data_end), 4});
  }

  void clear_words_that_are_read() {
    std::uint32_t cleared = 0;
    for (const ClassicInstruction& instruction : program_) {
      const bool reads =
          BPF_CLASS(instruction.code) <= BPF_LDX && BPF_MODE(instruction.code) == BPF_MEM;
      if (!reads || (cleared >> instruction.k & 1U) != 0) continue;
      cleared |= 1U << instruction.k;
      code_.store(word(instruction.k), 0);
    }
  }

  void translate(const ClassicInstruction& instruction, std::size_t next) {
    switch (BPF_CLASS(instruction.code)) {
      case BPF_LD: return load(kAccumulator, instruction);
      case BPF_LDX: return load(kIndex, instruction);
      case BPF_ST: return code_.store(word(instruction.k), kAccumulator);
      case BPF_STX: return code_.store(word(instruction.k), kIndex);
      case BPF_ALU: return calculate(instruction);
      case BPF_JMP: return branch(instruction, next);
      case BPF_RET:
        if (BPF_RVAL(instruction.code) != BPF_A)
          return code_.jump(instruction.k != 0 ? accept_ : reject_);
        code_.jump_if32(kAccumulator, BPF_JEQ, 0, reject_);
        return code_.jump(accept_);
      default:
        if (BPF_MISCOP(instruction.code) == BPF_TAX) {
          return code_.alu32(BPF_MOV, kIndex, kAccumulator);
        }
        return code_.alu32(BPF_MOV, kAccumulator, kIndex);
    }
  }

  void load(Register target, const ClassicInstruction& instruction) {
    switch (BPF_MODE(instruction.code)) {
      case BPF_IMM: return code_.alu32(BPF_MOV, target, instruction.k);
      case BPF_LEN: return code_.alu32(BPF_MOV, target, kWireLength);
      case BPF_MEM: return code_.load(target, word(instruction.k));
      case BPF_MSH:
        load_from_frame(target, instruction);
        code_.alu32(BPF_AND, target, 0xf);
        return code_.alu32(BPF_LSH, target, 2);
      default: return load_from_frame(target, instruction);
    }
  }

  void load_from_frame(Register target, const ClassicInstruction& instruction) {
    const int size = 4 >> (BPF_SIZE(instruction.code) / BPF_H);
    if (instruction.k > kLongestFrame - 4) return code_.jump(reject_);
    const bool indexed = BPF_MODE(instruction.code) == BPF_IND;
    if (indexed) {
      code_.alu32(BPF_MOV, kTemporary, kIndex);
      code_.jump_if(kTemporary, BPF_JGT, kLongestFrame - 4 - instruction.k, reject_);
    }
    if (instruction.k > kSurelyInFirstBuffer || (indexed && computes_index_)) {
      code_.move(r2, instruction.k);
      if (indexed) code_.add(r2, kTemporary);
      code_.move(r1, kContext);
      write_far_read(code_, target, size, reject_);
      return find_first_buffer();
    }
    code_.move(kCursor, kFirstByte);
    if (indexed) code_.add(kCursor, kTemporary);
    code_.add(kCursor, std::int64_t{instruction.k} + size);
    code_.jump_if(kCursor, BPF_JGT, kPastLastByte, reject_);
    code_.load_big_endian(target, {kCursor, -size, size});
  }

  void calculate(const ClassicInstruction& instruction) {
    const int operation = BPF_OP(instruction.code);
    const bool by_index = BPF_SRC(instruction.code) == BPF_X;
    if (operation == BPF_NEG) return code_.alu32(BPF_NEG, kAccumulator, 0);
    if (operation == BPF_DIV || operation == BPF_MOD) {
      if (!by_index && instruction.k == 0) return code_.jump(reject_);
      if (by_index) code_.jump_if32(kIndex, BPF_JEQ, 0, reject_);
    }
    // eBPF wraps the count of a shift, where libpcap shifts everything out.
    if (operation == BPF_LSH || operation == BPF_RSH) {
      if (!by_index && instruction.k > 31) return code_.move(kAccumulator, 0);
      if (by_index) {
        const Label in_range = code_.label();
        code_.jump_if32(kIndex, BPF_JLE, 31, in_range);
        code_.move(kAccumulator, 0);
        code_.bind(in_range);
      }
    }
    code_.alu32(operation, kAccumulator, operand_of(instruction));
  }

  void branch(const ClassicInstruction& instruction, std::size_t next) {
    const int operation = BPF_OP(instruction.code);
    if (operation == BPF_JA) return code_.jump(starts_[next + instruction.k]);
    code_.jump_if32(kAccumulator, operation, operand_of(instruction),
                    starts_[next + instruction.jump_true]);
    code_.jump(starts_[next + instruction.jump_false]);
  }

  Assembler& code_;
  std::span<const ClassicInstruction> program_;
  Label accept_;
  Label reject_;
  std::vector<Label> starts_;
  // Whether the index can be anything but the length of an IP header.
  bool computes_index_ = std::ranges::any_of(program_, [](const ClassicInstruction& instruction) {
    return instruction.code == (BPF_MISC | BPF_TAX) ||
           (BPF_CLASS(instruction.code) == BPF_LDX && BPF_MODE(instruction.code) != BPF_MSH);
  });
};

}  // namespace

bool is_translatable(std::span<const ClassicInstruction> program) {
  for (std::size_t i = 0; i < program.size(); ++i) {
    if (!is_known(program[i], program.size() - i - 1)) return false;
  }
  return !program.empty() && BPF_CLASS(program.back().code) == BPF_RET;
}

void write_classic_filter(Assembler& code, std::span<const ClassicInstruction> program,
                          Label accept, Label reject) {
  ClassicTranslator(code, program, accept, reject).write();
}

}  // namespace edgeutils::xdpgen
