#include "tools/qsreplay/stream/exporter.h"

#include <fmt/core.h>

#include "tools/qsreplay/store/history.h"
#include "tools/qsreplay/stream/frame.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::size_t kExportPiece = std::size_t{1} << 20U;

void append_start(std::string& out, FrameKind kind, const Head& head, const ExportStart& start) {
  append_preamble(out, head.is_signed);
  append_frame(out, kind,
               Encoder().fixed(head.id).fixed(start.position).take() +
                   (start.seal ? encode(*start.seal) : ""));
}

// The last end of a transaction at or before `sequence`.
Position transaction_end(const View& view, Sequence sequence) {
  while (sequence > view.head().base.sequence) {
    const Block block = view.block_at(sequence);
    if (block.closes && block.last == sequence) return block.end();
    sequence = block.first - 1;
  }
  return view.head().base;
}

}  // namespace

Exporter Exporter::from_snapshot() {
  Exporter exporter(0);
  exporter.wants_snapshot_ = true;
  return exporter;
}

void Exporter::append_origin(const View& view, std::string& out) {
  const Head& head = view.head();
  if (after_ > head.last.sequence) {
    throw Refusal(
        view.directory(),
        fmt::format("there is no sequence {}: the last is {}", after_, head.last.sequence),
        "the replica is ahead of this copy; compare them with 'qsreplay status'");
  }
  position_ = transaction_end(view, after_);
  append_start(out, FrameKind::origin, head, {position_, std::nullopt});
}

void Exporter::append_snapshot(const View& view, ExportStart start, std::string& out) {
  if (std::exchange(wants_snapshot_, false)) {
    start = {view.head().last, std::nullopt};
    if (const auto key = root_key(view)) {
      start.seal = seal_snapshot(view, start.position, Signers(view), *key);
    }
  }
  position_ = start.position;
  append_start(out, FrameKind::snapshot, view.head(), start);
  const std::uint64_t count = write_snapshot(view, position_.sequence, [&](std::string_view piece) {
    append_frame(out, FrameKind::entries, piece);
  });
  append_frame(out, FrameKind::snapshot_end, bytes_of(count));
  in_transaction_ = false;
}

std::string Exporter::next(const View& view) {
  require_full_copy(view, "export");
  std::string out;
  const ExportStart start = export_start(view);
  if (wants_snapshot_ || after_ < start.position.sequence) {
    append_snapshot(view, start, out);
  } else if (started_as_signed_ != view.head().is_signed) {
    append_origin(view, out);
  }
  started_as_signed_ = view.head().is_signed;
  view.scan_log(position_.sequence, [&](const Block& block) {
    append_frame(out, FrameKind::block, block.bytes);
    position_ = block.end();
    in_transaction_ = !block.closes;
    return out.size() < kExportPiece;
  });
  after_ = position_.sequence;
  if (!out.empty() && position_ == view.head().last) {
    append_frame(out, FrameKind::end, bytes_of(position_));
  }
  return out;
}

}  // namespace edgeutils::qsreplay
