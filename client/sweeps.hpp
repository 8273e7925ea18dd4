// Makes the tasks of `--each` and `--each-row`, and checks what the command says of their values.
#pragma once

#include "messages/client.hpp"

namespace gridq {

/// `lists` are such as "lr=0.1,0.01" and "seed=1-3". `table` is a file, or empty. The order has its
/// command and its `sweep_variables`. Throws an InputError that names what is wrong.
void make_sweep(const std::vector<std::string>& lists, const std::string& table, Order& order);

}  // namespace gridq
