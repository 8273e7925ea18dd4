// `gridq service` and its verbs.
#pragma once

#include "cli/command_line.hpp"

namespace gridq::cli::service {

/// `gridq` has neither `study` nor `train`, and hands them to `gridq-sim`, which passes them here.
Verb verb(Action (*study)(Flags&) = nullptr, Action (*train)(Flags&) = nullptr);

Action declare_apply(Flags& flags);
Action declare_list(Flags& flags);
Action declare_scale(Flags& flags);
Action declare_suspend(Flags& flags);
Action declare_resume(Flags& flags);
Action declare_remove(Flags& flags);
Action declare_logs(Flags& flags);
Action declare_rebalance(Flags& flags);
Action declare_load(Flags& flags);
Action declare_study(Flags& flags);
Action declare_train(Flags& flags);

}  // namespace gridq::cli::service
