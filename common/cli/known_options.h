#pragma once

#include "common/cli/command.h"
#include "common/report/known.h"

namespace edgeutils {

inline void declare_known(Command& command, KnownOptions& options) {
  command.option("--known", "FILE", options.path, "Accept the findings recorded in this file");
  command.flag("--update-known", options.update,
               "Rewrite the --known file with this run's findings");
}

}  // namespace edgeutils
