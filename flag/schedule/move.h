/* Counted traffic between host memory and the backend's. */
#ifndef FLAG_MOVE_H
#define FLAG_MOVE_H

#include "core/call.h"

struct flag_device;

/* Copies between two views of one shape and count, with any strides, and waits. One of them may be
   conjugated. */
void flag_move(flag_call *call, flag_direction direction, flag_view host, flag_view resident);

/* Whether flag_move_region moves less than the whole. A download then writes the region alone. */
bool flag_moves_triangle(const flag_call *call, flag_view host, flag_view resident,
                         flag_region region);

/* flag_move where only a region matters. Outside it, an upload may spoil `resident`. A download
   may write there what an upload of the same views and region had read. */
void flag_move_region(flag_call *call, flag_direction direction, flag_view host, flag_view resident,
                      flag_region region);

/* Its work for views that flag_moves_triangle accepts, or columns of them from the diagonal down,
   on a given lane and without a wait. */
void flag_queue_trapezoid(flag_call *call, struct flag_device *lane, flag_direction direction,
                          flag_view host, flag_view resident, flag_region region);

/* Runs a leaf in host memory: c goes there and back through the context's staging buffer, and a, if
   there is one, comes back with it. */
void flag_run_on_cpu(flag_call *call, flag_op op);

#endif
