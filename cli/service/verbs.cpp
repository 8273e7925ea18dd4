#include "cli/service/verbs.hpp"

namespace gridq::cli::service {

Verb verb(Action (*study)(Flags&), Action (*train)(Flags&)) {
  const std::string_view sibling = study == nullptr ? "gridq-sim" : "";
  return {
      .name = "service",
      .summary = "Keep long-running services up and in balance",
      .example = "gridq service apply configs/services/shop.toml",
      .subverbs = {
          {"apply", "Start or update the services of a file",
           "gridq service apply shop.toml --wait", declare_apply},
          {"list", "Show each replica, where it runs and what it uses", "gridq service list web",
           declare_list},
          {"scale", "Set the number of replicas", "gridq service scale web 5", declare_scale},
          {"logs", "Print what replicas wrote", "gridq service logs web.2 --follow", declare_logs},
          {"suspend", "Make a service's replicas stand still", "gridq service suspend web",
           declare_suspend},
          {"resume", "Let them go on", "gridq service resume web", declare_resume},
          {"remove", "Stop services and forget them", "gridq service remove web cache",
           declare_remove},
          {"rebalance", "Run the rescheduler now, and explain its moves",
           "gridq service rebalance --dry-run", declare_rebalance},
          {"study", "Compare the rescheduling policies in simulation",
           "gridq service study --seed 2", study, sibling},
          {"train", "Train a model for the learned rescheduler",
           "gridq service train --out shop.model", train, sibling},
          {"load", "The load generator that live training runs",
           "gridq service load --cpu 0.5 --memory 50MB --readings 60", declare_load},
      }};
}

}  // namespace gridq::cli::service
