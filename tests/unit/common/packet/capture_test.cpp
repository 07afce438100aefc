#include <dirent.h>
#include <pcap/pcap.h>

#include <array>
#include <memory>

#include "common/io/input.h"
#include "common/packet/capture_reader.h"
#include "common/packet/pcapng_writer.h"
#include "tests/support/packets/capture.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::packet {
namespace {

using testing::StoredFrame;

std::vector<StoredFrame> frames_in(const std::string& bytes, std::size_t chunk = SIZE_MAX) {
  CaptureReader reader = testing::reader_of(bytes, chunk);
  return testing::read_frames(reader);
}

std::string small_pcap() {
  testing::PcapBuilder pcap;
  for (int i = 0; i < 3; ++i) pcap.add({.payload = testing::ByteVector(i * 7)}, i * 0.5);
  return pcap.bytes();
}

// Each frame has the next of `rates`, and the second follows 5 lost samples.
std::string sampled_pcapng(const std::vector<std::uint32_t>& rates) {
  PcapngWriter writer({.application = "test", .interface = "eth0", .snap_length = 50});
  const testing::ByteVector bytes = testing::build_frame({.payload = testing::ByteVector(99)});
  std::int64_t count = 0;
  for (const std::uint32_t rate : rates) {
    ++count;
    writer.add({.bytes = bytes, .time_ns = testing::kCaptureStartNs + count, .sample_rate = rate},
               count == 2 ? 5 : 0);
  }
  return std::string(writer.pending());
}

struct LibpcapReading {
  std::vector<StoredFrame> frames;
  bool complete = false;
};

LibpcapReading read_with_libpcap(const std::string& path) {
  std::array<char, PCAP_ERRBUF_SIZE> reason{};
  const std::unique_ptr<pcap_t, decltype(&pcap_close)> handle(
      pcap_open_offline_with_tstamp_precision(path.c_str(), PCAP_TSTAMP_PRECISION_NANO,
                                              reason.data()),
      pcap_close);
  LibpcapReading reading;
  if (!handle) return reading;
  pcap_pkthdr* header = nullptr;
  const std::uint8_t* data = nullptr;
  int status = 0;
  while ((status = pcap_next_ex(handle.get(), &header, &data)) == 1) {
    reading.frames.push_back({{data, data + header->caplen},
                              header->ts.tv_sec * 1'000'000'000 + header->ts.tv_usec,
                              std::max(header->len, header->caplen)});
  }
  reading.complete = status == PCAP_ERROR_BREAK;
  return reading;
}

// libpcap stops at an interface of another link type, where we go on.
void check_against_libpcap(const std::string& path) {
  CAPTURE(path);
  const LibpcapReading theirs = read_with_libpcap(path);
  std::vector<StoredFrame> ours = testing::read_frames(path);
  REQUIRE(ours.size() >= theirs.frames.size());
  if (!theirs.complete) ours.resize(theirs.frames.size());
  for (StoredFrame& frame : ours) {
    frame.link = LinkType::ethernet;
    frame.sample_rate = 1;
  }
  CHECK((ours == theirs.frames));
}

TEST_CASE("the reader agrees with libpcap on every real capture format") {
  const auto folder = testing::corpus_path("formats");
  if (!folder) return;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(folder->c_str()), closedir);
  int files = 0;
  while (const dirent* entry = readdir(directory.get())) {
    if (entry->d_name[0] == '.') continue;
    check_against_libpcap(*folder + "/" + entry->d_name);
    ++files;
  }
  CHECK(files > 40);
  CHECK(testing::read_frames(*folder + "/pcpp_many_interfaces-1.pcapng").size() == 64);
}

TEST_CASE("written pcapng keeps each frame's rate, and libpcap reads it") {
  std::vector<std::uint32_t> rates = {1, 100, 100, 1};
  for (std::uint32_t rate = 2; rate < 600; ++rate) rates.push_back(rate);  // Several sections.
  const std::string bytes = sampled_pcapng(rates);
  CaptureReader reader = testing::reader_of(bytes);
  std::vector<std::uint32_t> read_back;
  for (const StoredFrame& frame : testing::read_frames(reader)) {
    read_back.push_back(frame.sample_rate);
    CHECK(frame.bytes.size() == 50);
    CHECK(frame.wire_length == 141);
  }
  CHECK(read_back == rates);
  CHECK(reader.lost() == 5);
  testing::TemporaryDirectory directory;
  const std::string path = directory.write("sampled.pcapng", bytes);
  CHECK(read_with_libpcap(path).complete);
  check_against_libpcap(path);
}

TEST_CASE("the first version of the sample stream still opens") {
  const auto frames = testing::read_frames(testing::fixture_path("fpscan/samples-v1.pcapng"));
  REQUIRE(frames.size() == 3);
  CHECK(frames[0].sample_rate == 1);
  CHECK(frames[2].sample_rate == 1000);
}

TEST_CASE("a capture reads the same in pieces of any size, and joined to others") {
  const std::string pcapng = sampled_pcapng({1, 2});
  const std::string joined = small_pcap() + small_pcap() + pcapng + pcapng + small_pcap();
  CHECK(frames_in(joined).size() == 13);
  for (const std::size_t chunk : {1, 7, 64}) CHECK((frames_in(joined, chunk) == frames_in(joined)));
}

TEST_CASE("batches hold the same frames as single reads") {
  const std::string joined = small_pcap() + sampled_pcapng({1, 1, 1, 2, 2}) + small_pcap();
  for (const std::size_t chunk : {1, 200, 5000}) {
    CaptureReader reader = testing::reader_of(joined, chunk);
    std::vector<StoredFrame> frames;
    std::array<Frame, 2> room;
    for (auto batch = reader.next_batch(room); !batch.empty(); batch = reader.next_batch(room)) {
      for (const Frame& frame : batch) frames.push_back(testing::stored(frame));
    }
    CHECK((frames == frames_in(joined)));
  }
}

TEST_CASE("a cut capture gives the packets before the cut") {
  for (const std::string& whole : {small_pcap(), sampled_pcapng({1, 2, 3})}) {
    CaptureReader intact = testing::reader_of(whole);
    CHECK(testing::read_frames(intact).size() == 3);
    CHECK_FALSE(intact.was_cut());
    for (std::size_t missing = 1; missing < 60; ++missing) {
      CaptureReader reader = testing::reader_of(whole.substr(0, whole.size() - missing));
      CHECK(testing::read_frames(reader).size() == 2);
      CHECK(reader.was_cut());
    }
  }
}

TEST_CASE("bad input is an error that says what and where") {
  std::string huge = small_pcap();
  huge[34] = 0x7f;
  std::string newer = sampled_pcapng({1});
  newer[newer.find("edgeutils/1") + 10] = '2';
  std::string uneven = sampled_pcapng({1});
  uneven.back() = 1;
  const std::pair<std::string, std::string> rows[] = {
      {"", "the input is empty"},
      {"GET / HTTP/1.1", "not a pcap or pcapng capture"},
      {huge, "damaged at byte 24: a packet claims 8323114 bytes, over the limit of 1 MiB"},
      {newer, "the sampling rate is written in a newer format than 1"},
      {uneven, "damaged at byte 112: the two lengths of a block differ"},
  };
  for (const auto& row : rows) {
    CHECK(testing::error_from([&] { frames_in(row.first); }) == "test.pcap: error: " + row.second);
  }
}

TEST_CASE("the reader survives mutated captures") {
  int refused = 0;
  for (const std::string& whole : {small_pcap(), sampled_pcapng({1, 2, 3})}) {
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
      try {
        for (const StoredFrame& frame : frames_in(testing::mutated(whole, seed))) {
          REQUIRE(frame.wire_length >= frame.bytes.size());
          REQUIRE(frame.time_ns >= 0);
          REQUIRE(frame.sample_rate > 0);
        }
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace edgeutils::packet
