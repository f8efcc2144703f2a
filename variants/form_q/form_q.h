#ifndef FLAG_VARIANTS_FORM_Q_H
#define FLAG_VARIANTS_FORM_Q_H

#include <flag.h>

/* FLAG_QR_form_Q_blocked with more flops, but far fewer calls. W has the rows of A, and a column
   for each reflector of a block. */
FLAG_Error FLAG_QR_form_Q_copied(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W);

#endif
