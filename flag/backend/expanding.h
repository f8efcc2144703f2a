/* An OP_QR may have a b of its own type. That is no condition, but a result: [V U], as for
   FLAG_QR_panel_expanded. A backend need take only what its `fuses_spectral` accepts. */
#ifndef FLAG_EXPANDING_H
#define FLAG_EXPANDING_H

#include "op.h"

FLAG_INLINE bool flag_is_expanding(const flag_op *op)
{
    return op->kind == OP_QR && op->b.data != NULL && op->b.type != FLAG_INT;
}

#endif
