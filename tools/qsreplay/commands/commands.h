#pragma once

#include "tools/qsreplay/commands/options.h"

namespace edgeutils::qsreplay {

// writing.cpp
Exit run_put(const Options& options);
Exit run_del(const Options& options);
Exit run_import(const Options& options);
Exit run_rollback(const Options& options);
Exit run_protect(const Options& options);
Exit run_sync(const Options& options);

// keys.cpp
Exit run_keygen(const Options& options);
Exit run_init(const Options& options);
Exit run_sign(const Options& options);
Exit run_promote(const Options& options);
Exit run_grant(const Options& options);

// reading.cpp, batch.cpp, log.cpp, diff.cpp and watch.cpp
Exit run_get(const Options& options);
Exit run_get_batch(const Options& options);
Exit run_list(const Options& options);
Exit run_log(const Options& options);
Exit run_diff(const Options& options);
Exit run_sync_dry(const Options& options);
Exit run_watch(const Options& options);

// replication.cpp
Exit run_export(const Options& options);
Exit run_apply(const Options& options);
Exit run_serve(const Options& options);
Exit run_follow(const Options& options);

// upkeep.cpp, status.cpp and fleet_status.cpp
Exit run_override(const Options& options);
Exit run_verify(const Options& options);
Exit run_compact(const Options& options);
Exit run_status(const Options& options);
Exit run_fleet_status(const Options& options);

// rollout.cpp
Exit run_rollout(const Options& options);
Exit run_ready(const Options& options);

}  // namespace edgeutils::qsreplay
