/* A lower triangle in host memory that crosses the bus while a loop works on its copy.

   It goes in strips of columns, on the critical lane, and so the loop has no look-ahead. A strip
   goes up just before the first operation that needs it, while the device works on the earlier
   ones. It comes down once the last operation that writes it is done. So a left-looking loop hides
   behind the transfers, or they behind it.

   The first strip comes down only when the whole loop is queued. So a lack of memory leaves the
   host's matrix as it was. */
#ifndef FLAG_TRANSIT_H
#define FLAG_TRANSIT_H

#include "backend/op.h"
#include "core/call.h"

typedef struct flag_transit {
    flag_view host, resident; /* as flag_moves_triangle accepts them */
    FLAG_Dim width;           /* of a strip */
    FLAG_Dim arrived;         /* the columns that have gone up */
} flag_transit;

/* Until the end, the operations must be for the device, with operands that need no copies. */
void flag_transit_begin(flag_call *call, flag_transit *transit);
void flag_transit_run(flag_call *call, const flag_op *op);
void flag_transit_end(flag_call *call, bool goes_home);

#endif
