// The worker's end of an OrderTable.
#pragma once

#include "protocol/order_table.hpp"

namespace refrace {

// From now on each atomic has the order that the driver gives it.
void take_orders_from(OrderTable& table);

}  // namespace refrace
