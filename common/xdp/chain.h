// The XDP chain. An interface holds one XDP program, so ours only tail-calls the first loaded
// stage, and each stage ends by calling the next (stage.bpf.h). Stages outlive the process.
//
// State is pinned under $EDGEUTILS_BPFFS (default /sys/fs/bpf/edgeutils):
//   NETNS-IFINDEX/device           a map that the kernel empties when the interface goes
//   NETNS-IFINDEX/v1/root          the attached program
//   NETNS-IFINDEX/v1/slots         the program array
//   NETNS-IFINDEX/v1/STAGE-ID/MAP  the maps that go with the stage's program number ID
// Writing the slot is the one step that commits a change, and it selects the directory too, so a
// process killed at any moment leaves a program together with its own maps.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/io/fd.h"
#include "common/io/file_lock.h"
#include "common/xdp/device.h"
#include "common/xdp/interface.h"
#include "common/xdp/map.h"

namespace edgeutils::xdp {

// In running order. `bypass` is for traffic that must be neither sampled nor dropped, such as the
// balancer's own tunnel: its program deals with those packets and continues with the rest.
enum class Stage : std::uint8_t { bypass, sample, drop, balance };
constexpr std::uint32_t kStageCount = 4;

struct AttachOptions {
  Mode mode = Mode::automatic;
  bool replace_foreign = false;  // The guard kForeignGuard is lifted.
  WireNeeds needs{};             // Leave it empty if the guard kOffloadGuard is lifted.
};
constexpr std::string_view kOffloadGuard = "offload";
constexpr std::string_view kForeignGuard = "foreign-program";

struct Pin {
  std::string name;  // Without '.' or '/'.
  int fd;
};

// A program array of the chain's shape that belongs to no interface, for tests and dry runs.
Map make_slots();
// The program that enters the chain in `slots`.
Fd make_root(const Map& slots);

// Holds the interface's lock for as long as it lives, so keep it briefly.
class Chain {
 public:
  enum class Access : std::uint8_t {
    inspect,  // Creates nothing. Stages may be read and removed.
    change,
    rescue,  // As inspect, but goes on without the lock if its holder is stuck.
  };

  Chain(Interface interface, Access access);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain();

  [[nodiscard]] const Interface& interface() const { return interface_; }
  // How the chain is attached. A chain that someone detached counts as having no stages.
  [[nodiscard]] std::optional<Mode> mode() const { return mode_; }
  // The kernel's id of the stage's program, or 0.
  [[nodiscard]] std::uint32_t program_id(Stage stage) const;
  [[nodiscard]] bool has(Stage stage) const { return program_id(stage) != 0; }
  // A map that install() pinned with the stage's present program.
  [[nodiscard]] std::optional<Map> find_map(Stage stage, std::string_view name) const;
  // Where those maps are. It goes away with the program.
  [[nodiscard]] std::string directory(Stage stage) const;
  // For running packets through the whole chain. Requires mode().
  [[nodiscard]] Fd root() const;

  // The array that a stage's program must be loaded with. Requires Access::change.
  [[nodiscard]] const Map& slots();
  // Throws the Refusal that install() would for someone else's program, or for an offload as far as
  // the mode is known.
  void check_attach(const AttachOptions& options) const;
  // Swaps the stage atomically and attaches the chain if need be, noting a fall back to generic
  // mode. To keep a map from the last program, pin it again.
  void install(Stage stage, const Fd& program, const std::vector<Pin>& pins,
               const AttachOptions& options = {});
  // False if none of them was loaded. Detaches the chain with its last stage, or warns that it
  // cannot yet.
  bool remove(std::initializer_list<Stage> stages);

 private:
  void take_lock();
  void find_state();
  void adopt(std::uint32_t root_id);
  void attach(const AttachOptions& options);
  void require_attached();
  void sweep(Stage stage) const;

  Interface interface_;
  Access access_;
  std::string home_;  // NETNS-IFINDEX, which is also the lock.
  std::optional<FileLock> lock_;
  std::optional<Map> slots_;
  std::optional<Mode> mode_;
  std::uint32_t root_id_ = 0;  // Of the attached program, if mode_.
};

}  // namespace edgeutils::xdp
