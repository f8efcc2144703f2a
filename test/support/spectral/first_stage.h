/* Checks of the reductions to a band and of their panel, by naive loops. */
#ifndef TEST_FIRST_STAGE_H
#define TEST_FIRST_STAGE_H

#include "support/operand.h"

/* Room for the taus of the columns from k on. */
operand *place_taus_from(FLAG_Dim k, FLAG_Datatype type, layout where, dense A);

/* The operands hold a reduction of what A held. */
void check_hermitian_to_band(FLAG_Uplo uplo, const operand *A, FLAG_Dim k, const operand *t);
void check_general_to_band(const operand *A, FLAG_Dim k, const operand *tu, const operand *tv);

/* Runs FLAG_QR_panel_expanded on that matrix, and checks all its results. */
void try_expanded_panel(FLAG_Datatype type, layout where, dense value);

/* To the end of the case, a context on a GPU of which it uses so many multiprocessors. Its blocks
   then take several chunks of a panel, and the whole depth of a thin product. */
void use_multiprocessors(int count);

#endif
