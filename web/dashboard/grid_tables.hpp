// A broker's status as tables and charts.
#pragma once

#include "messages/client.hpp"
#include "web/dashboard/blocks.hpp"

namespace gridq::web {

List resource_list(const Visit& visit, const Status& status);
Table class_table(const Status& status);
Table pool_table(const Status& status);
Table replica_table(const Status& status);
Chart share_chart(const Status& status);
void add_topology(Body& body, const Status& status);

}  // namespace gridq::web
