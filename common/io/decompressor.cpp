#include "common/io/decompressor.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include "common/base/error.h"

namespace edgeutils {
namespace {

constexpr std::string_view kGzipMark = "\x1f\x8b\x08";
constexpr std::string_view kZstdMark = "\x28\xb5\x2f\xfd";
constexpr std::string_view kZstdSkippableMark = "\x50\x2a\x4d\x18";  // pzstd starts with one.

const char* gzip_fault(int status) {
  switch (status) {
    case ISAL_INCORRECT_CHECKSUM: return "incorrect data check";
    case ISAL_INVALID_WRAPPER:
    case ISAL_UNSUPPORTED_METHOD: return "incorrect header check";
    default: return "invalid block";
  }
}

class GzipDecompressor final : public Decompressor {
 public:
  explicit GzipDecompressor(std::string name) : name_(std::move(name)) { begin_member(); }

  std::size_t expand(std::string_view& input, char* data, std::size_t size) override {
    if (complete()) {
      // Like gzip, allow the zero padding that block devices and tar add.
      input.remove_prefix(std::min(input.size(), input.find_first_not_of('\0')));
      if (input.empty()) return 0;
      if (input[0] != kGzipMark[0]) refuse(ISAL_INVALID_WRAPPER);
      begin_member();
    }
    const auto room = static_cast<std::uint32_t>(std::min<std::size_t>(size, 1U << 30));
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = static_cast<std::uint32_t>(input.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(data);
    state_.avail_out = room;
    // isal_inflate can read the header itself, but loses its place if that arrives in pieces.
    int status = in_header_ ? isal_read_gzip_header(&state_, &header_) : ISAL_DECOMP_OK;
    in_header_ = status != ISAL_DECOMP_OK;
    if (!in_header_) status = isal_inflate(&state_);
    if (status < 0) refuse(status);
    input.remove_prefix(input.size() - state_.avail_in);
    return room - state_.avail_out;
  }

  [[nodiscard]] bool complete() const override { return state_.block_state == ISAL_BLOCK_FINISH; }

 private:
  void begin_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&header_);
    in_header_ = true;
  }

  [[noreturn]] void refuse(int status) const {
    throw Error(name_, std::string("corrupt gzip data: ") + gzip_fault(status),
                "copy the file again; gzip -t tests it");
  }

  std::string name_;
  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

class ZstdDecompressor final : public Decompressor {
 public:
  explicit ZstdDecompressor(std::string name) : name_(std::move(name)) {
    if (!context_) throw std::bad_alloc();
  }

  std::size_t expand(std::string_view& input, char* data, std::size_t size) override {
    if (complete_ && input.empty()) return 0;
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{data, size, 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) {
      throw Error(name_, std::string("corrupt zstd data: ") + ZSTD_getErrorName(status),
                  "copy the file again; zstd -t tests it");
    }
    complete_ = status == 0;
    input.remove_prefix(from.pos);
    return to.pos;
  }

  [[nodiscard]] bool complete() const override { return complete_; }

 private:
  std::string name_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool complete_ = false;
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::recognise(std::string_view start,
                                                      const std::string& name) {
  if (start.starts_with(kGzipMark)) return std::make_unique<GzipDecompressor>(name);
  if (start.starts_with(kZstdMark) || start.starts_with(kZstdSkippableMark)) {
    return std::make_unique<ZstdDecompressor>(name);
  }
  return nullptr;
}

bool Decompressor::undecided(std::string_view start) {
  const auto could_become = [&](std::string_view mark) {
    return start.size() < mark.size() && mark.starts_with(start);
  };
  return could_become(kGzipMark) || could_become(kZstdMark) || could_become(kZstdSkippableMark);
}

}  // namespace edgeutils
