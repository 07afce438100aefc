#include "tests/support/traffic/netflow.h"

namespace edgeutils::testing {
namespace {

void put_number(ByteVector& out, std::size_t size, std::uint64_t value) {
  while (size-- > 0) out.push_back(value >> (8 * size));
}

}  // namespace

FlowField::FlowField(std::uint16_t number, std::uint16_t size, std::uint64_t value,
                     std::uint32_t owner)
    : element(number), length(size), enterprise(owner) {
  put_number(bytes, size, value);
}

FlowField::FlowField(std::uint16_t number, const IpAddress& address)
    : element(number),
      length(address.bits() / 8),
      bytes(address.bytes.begin(), address.bytes.begin() + length) {}

FlowField::FlowField(std::uint16_t number, const ByteVector& content)
    : element(number), length(kVariableLength) {
  const bool is_long = content.size() >= 255;
  put_number(bytes, is_long ? 3 : 1, (is_long ? 0xff0000 : 0) + content.size());
  bytes.insert(bytes.end(), content.begin(), content.end());
}

void FlowExport::add_set(std::uint16_t id, ByteVector content) {
  content.resize(content.size() + -content.size() % 4);
  put_number(sets_, 2, id);
  put_number(sets_, 2, 4 + content.size());
  sets_.insert(sets_.end(), content.begin(), content.end());
}

FlowExport& FlowExport::add_template(std::uint16_t id, const FlowFields& fields,
                                     std::size_t scopes) {
  ByteVector content;
  put_number(content, 2, id);
  const bool in_bytes = version_ == 9 && scopes > 0;
  put_number(content, 2, in_bytes ? 4 * scopes : fields.size());
  if (scopes > 0) put_number(content, 2, in_bytes ? 4 * (fields.size() - scopes) : scopes);
  for (const FlowField& field : fields) {
    put_number(content, 2, field.element + (field.enterprise != 0 ? 0x8000 : 0));
    put_number(content, 2, field.length);
    if (field.enterprise != 0) put_number(content, 4, field.enterprise);
  }
  add_set((version_ == 9 ? 0 : 2) + (scopes > 0 ? 1 : 0), std::move(content));
  return *this;
}

FlowExport& FlowExport::add_records(std::uint16_t id, const std::vector<FlowFields>& records) {
  ByteVector content;
  for (const FlowFields& record : records) {
    for (const FlowField& field : record) {
      content.insert(content.end(), field.bytes.begin(), field.bytes.end());
    }
  }
  add_set(id, std::move(content));
  return *this;
}

ByteVector FlowExport::bytes() const {
  ByteVector out;
  put_number(out, 2, version_);
  put_number(out, 2, version_ == 9 ? 1 : 16 + sets_.size());
  if (version_ == 9) put_number(out, 4, uptime_);
  put_number(out, 4, seconds_);
  put_number(out, 4, 0);
  put_number(out, 4, domain_);
  out.insert(out.end(), sets_.begin(), sets_.end());
  return out;
}

}  // namespace edgeutils::testing
