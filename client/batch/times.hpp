// How long each task takes on each slot: as stated, or else as predicted, or else as the others do.
#pragma once

#include "client/batch/grid_view.hpp"

namespace gridq::batch {

/// Whether some task has no stated time for a slot that may run it.
bool lacks_times(const Agenda& agenda);

/// Makes the agenda's batch. `grid` may be null. It says on stderr which times are not stated.
void set_times(Agenda& agenda, GridView* grid);

/// Keeps each task off the resources that cannot run it.
void rule_out_misfits(Agenda& agenda, const GridView& grid);

}  // namespace gridq::batch
