#include "tools/bucketctl/table/flow_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "common/io/line_reader.h"
#include "common/packet/capture_reader.h"
#include "common/packet/view.h"
#include "tools/bucketctl/rows.h"

namespace edgeutils::bucketctl {
namespace {

using Words = std::vector<std::string_view>;

constexpr const char* kFlowHint =
    "write [tcp|udp] CLIENT:PORT VIP:PORT with IPv6 in brackets, or give the output of 'ss -tn'";

Flow reversed(const Flow& flow) { return {flow.vip, flow.client, flow.udp}; }

// Nothing if there are VIPs and the flow has none of them.
std::optional<Flow> toward_vip(const Flow& flow, const std::vector<Endpoint>& vips) {
  const auto is_vip = [&](const Endpoint& end) {
    return std::any_of(vips.begin(), vips.end(), [&](const auto& vip) { return covers(vip, end); });
  };
  if (vips.empty() || is_vip(flow.vip)) return flow;
  return is_vip(flow.client) ? std::optional(reversed(flow)) : std::nullopt;
}

class FlowWords {
 public:
  FlowWords(Words words, Location where) : words_(std::move(words)), where_(std::move(where)) {}

  [[nodiscard]] bool done() const { return next_ == words_.size(); }

  Flow take_flow() {
    Flow flow;
    flow.udp = accept("udp");
    if (!flow.udp) accept("tcp");
    flow.client = take_endpoint();
    if (!accept("->")) accept(">");
    flow.vip = take_endpoint();
    if (flow.client.address.is_v6 != flow.vip.address.is_v6) {
      throw Error(where_, "one end of the flow is IPv4 and the other IPv6", kFlowHint);
    }
    return flow;
  }

  bool accept(std::string_view word) {
    const bool found = !done() && equal_ignoring_case(words_[next_], word);
    if (found) ++next_;
    return found;
  }

 private:
  Endpoint take_endpoint() {
    if (done()) throw Error(where_, "a flow needs two ends", kFlowHint);
    const std::string_view word = words_[next_++];
    if (const auto endpoint = to_endpoint(word)) return *endpoint;
    const auto address = to_address(word);
    const auto port = done() ? std::nullopt : to_unsigned(words_[next_++]);
    if (!address || !port || *port > UINT16_MAX) {
      throw Error(where_, fmt::format("{} is not an address and a port", quote(word)), kFlowHint);
    }
    return {unmapped(*address), static_cast<std::uint16_t>(*port)};
  }

  Words words_;
  Location where_;
  std::size_t next_ = 0;
};

// In a line of ss the two queue lengths come before the local and the peer address.
std::optional<std::size_t> find_ss_addresses(const Words& words) {
  for (std::size_t i = 0; i < 3 && i + 3 < words.size(); ++i) {
    if (to_unsigned(words[i]) && to_unsigned(words[i + 1])) return i + 2;
  }
  return std::nullopt;
}

std::optional<Flow> flow_of_socket(const Words& words, std::size_t local, const Location& where) {
  const bool closed = local >= 3 && words[local - 3] == "TIME-WAIT";
  if (closed || words[local + 1].ends_with('*')) return std::nullopt;
  Flow flow = FlowWords({words[local + 1], words[local]}, where).take_flow();
  flow.udp = words[0] == "udp";
  return flow;
}

Flow flow_of_row(const Row& row) {
  Words words = row.fields;
  if (row.has_header()) {
    words = {words[0], words[2], words[1], words[3], words[4]};
    std::erase(words, "");
  }
  FlowWords reader(std::move(words), row.where);
  Flow flow = reader.take_flow();
  flow.udp = reader.accept("udp") || flow.udp;
  reader.accept("tcp");
  if (!reader.done()) throw Error(row.where, "there is more than a flow here", kFlowHint);
  return flow;
}

std::vector<Flow> read_flow_lines(Input& input, const std::vector<Endpoint>& vips) {
  std::vector<Flow> flows;
  const auto add = [&](std::optional<Flow> flow) {
    if (flow) flow = toward_vip(*flow, vips);
    if (flow) flows.push_back(*flow);
  };
  const Rows::Layout layout{
      {{"client", "source", "src", "client ip", "source ip", "src ip", "saddr", "peer", "from"},
       {"vip", "destination", "dst", "server", "destination ip", "dst ip", "daddr", "local", "to"},
       {"client port", "source port", "src port", "sport"},
       {"vip port", "destination port", "dst port", "dport", "server port"},
       {"protocol", "proto"}},
      2};
  Rows rows(input.name(), layout, [&](const Row& row) { add(flow_of_row(row)); });
  LineReader lines(input, LineReader::LoneCr::refused);
  bool empty = true;
  bool from_ss = false;
  while (const auto line = lines.next()) {
    const Words words = split_fields(*line);
    empty = empty && words.empty();
    const auto local = rows.has_header() ? std::nullopt : find_ss_addresses(words);
    if (local) add(flow_of_socket(words, *local, lines.where()));
    // ss starts with a header of its own, and indents the details that -i adds.
    const bool is_of_ss = local || line->find("Recv-Q") != std::string_view::npos ||
                          (from_ss && !words.empty() && is_space(line->front()));
    from_ss = from_ss || local;
    rows.read(is_of_ss ? "" : *line);
  }
  rows.finish();
  if (empty) throw Error(input.name(), "there are no flows: the input is empty", kFlowHint);
  return flows;
}

// A handshake tells who the client is. Otherwise it is taken to have the higher port.
Flow flow_of_packet(const packet::View& view) {
  const auto address = view.version == 6 ? IpAddress::from_v6_bytes : IpAddress::from_v4_bytes;
  const Flow flow{{address(view.source().data()), view.source_port()},
                  {address(view.destination().data()), view.destination_port()},
                  view.transport == packet::Transport::udp};
  const bool handshake = !flow.udp && (view.tcp_flags() & packet::kTcpSyn) != 0;
  const bool reply =
      handshake ? (view.tcp_flags() & packet::kTcpAck) != 0 : flow.client.port < flow.vip.port;
  return reply ? reversed(flow) : flow;
}

std::vector<Flow> read_capture_flows(Input& input, const std::vector<Endpoint>& vips) {
  std::vector<Flow> flows;
  std::set<Flow> seen;
  packet::CaptureReader reader(input);
  for (packet::Frame frame; reader.next(frame);) {
    const packet::View view = packet::decode(frame.bytes, frame.link, packet::Unwrap::link);
    if (!view.has_ports()) continue;
    const auto flow = toward_vip(flow_of_packet(view), vips);
    if (flow && seen.insert(std::min(*flow, reversed(*flow))).second) flows.push_back(*flow);
  }
  reader.warn_if_cut();
  return flows;
}

}  // namespace

std::vector<Flow> flows_from_arguments(const std::vector<std::string>& arguments) {
  const std::string text = join(arguments, " ");
  std::vector<Flow> flows;
  for (FlowWords words(split_fields(text), {}); !words.done();) flows.push_back(words.take_flow());
  return flows;
}

std::vector<Flow> read_flows(const std::string& path, const std::vector<Endpoint>& vips) {
  Input input(path);
  return packet::looks_like_capture(input.peek(4)) ? read_capture_flows(input, vips)
                                                   : read_flow_lines(input, vips);
}

}  // namespace edgeutils::bucketctl
