#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/http/layout.h"

namespace edgeutils::http {

// A layout of text lines, and what such a line must look like to be taken for it.
struct Format {
  enum class Lines : std::uint8_t {
    requests,     // From a client with an address.
    named_hosts,  // Requests from a client that the server has looked up by name.
    notices,      // No request: the server tells of a failed connection.
  };

  Layout layout;
  Lines lines = Lines::requests;
  bool guesses_host = false;           // The first word is taken for the virtual host.
  bool guesses_forwarded_for = false;  // The third quoted header is taken for X-Forwarded-For.
};

// The formats that are recognised by content, in the order in which they are tried.
std::vector<Format> known_formats();

// The formats that nginx's log_format or a W3C "#Fields:" line describes.
std::vector<Format> described_formats(std::string_view description, const Location& where);

// Whether a line that `format` has read looks right. `rest` is what followed the format on it.
bool is_plausible(const Format& format, const Request& request, std::string_view rest);
// Whether such a line also bears out the format's guesses. Only the first line of a format needs
// to, since clients choose the values: they must not be able to change how the log is read.
bool confirms_guesses(const Format& format, const Request& request, bool behind_proxy);

}  // namespace edgeutils::http
