/* Tuning tables. An entry tells a call such as FLAG_Chol, FLAG_Lstsq or FLAG_Band_LU how to treat
   the matrices of one type whose sizes are all within a factor of 1.5 of its own. The nearest entry
   counts, and other matrices get the built-in defaults.

   A new context reads the user's table for its model of GPU or CPU, which `flag tune` writes. It
   lies in $XDG_DATA_HOME/flag/tuning, or in the folder that the environment variable FLAG_TUNING
   names; FLAG_TUNING=off leaves it out. A table that cannot be used is no error there:
   FLAG_Get_info(FLAG_INFO_TUNING_WARNING) says what is wrong with it.

   FLAG_Set_strategy and FLAG_Set_lookahead win over the table. An entry for another strategy than
   the one that was set is passed over, and so is one for imp1 or imp2 in asynchronous mode.

   A `path` of NULL stands for the user's table. */
#ifndef FLAG_TUNING_H
#define FLAG_TUNING_H

#include "context.h"
#include "solve.h"

/* Replaces the context's table with that of a file. If the file is missing, damaged or of a later
   release, this fails with FLAG_ERROR_FILE and the table stays as it was. */
FLAG_API FLAG_Error FLAG_Tuning_load(const char *path);

/* Empties the context's table, which leaves the built-in defaults. */
FLAG_API FLAG_Error FLAG_Tuning_clear(void);

/* Merges the entries that were set since the last save into a file, whose other entries and
   comments stay, and makes its folder if need be. The file changes whole or not at all, and writers
   take turns. If it is damaged or of a later release, this fails with FLAG_ERROR_FILE and leaves it
   as it is. */
FLAG_API FLAG_Error FLAG_Tuning_save(const char *path);

/* ---- Entries. `operation` is a name from `flag list`, such as "chol" or "band-lu", but none of
   the BLAS. Its `count` sizes are the m and n of its matrix, and for a band then kl and ku.

   The entries of a variant of your own have the name "OPERATION/VARIANT", and up to 16 sizes. No
   call follows them; they are for your program to get:

       FLAG_Dim nb = 128;
       FLAG_Tuning_get_for("chol/my_chol", FLAG_DOUBLE, 1, &n, NULL, &nb, NULL, NULL);
       my_chol(A, nb);                                                                      ---- */

/* The name of variant k, from 0, of those that an entry can choose: "blk_var3", "tsqr" and so on.
   NULL past the last, and so at once for an operation whose call follows no table. */
FLAG_API const char *FLAG_Tuning_variant_for(const char *operation, int k);

/* Gives the context's table an entry for these sizes, in place of any that it had. nb is the
   variant's argument, and is ignored if it takes none. "tsqr" and "cholqr" need m >= 2 n and
   n >= 2. */
FLAG_API FLAG_Error FLAG_Tuning_set_for(const char *operation, FLAG_Datatype type, int count,
                                        const FLAG_Dim *sizes, const char *variant, FLAG_Dim nb,
                                        FLAG_Strategy strategy, bool lookahead);

/* How a problem would be computed now, by the table or by the built-in defaults. nb is 0 for a
   variant that takes none. Any of the results may be NULL. For a variant of your own they stay as
   they are if no entry serves, and its name lasts until the table changes. */
FLAG_API FLAG_Error FLAG_Tuning_get_for(const char *operation, FLAG_Datatype type, int count,
                                        const FLAG_Dim *sizes, const char **variant, FLAG_Dim *nb,
                                        FLAG_Strategy *strategy, bool *lookahead);

/* ---- The same for "chol", "lu" and "qr", by FLAG_METHOD_CHOL, FLAG_METHOD_LU and
   FLAG_METHOD_QR ---- */

FLAG_API const char *FLAG_Tuning_variant(FLAG_Method method, int k);
FLAG_API FLAG_Error FLAG_Tuning_set(FLAG_Method method, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                    const char *variant, FLAG_Dim nb, FLAG_Strategy strategy,
                                    bool lookahead);
FLAG_API FLAG_Error FLAG_Tuning_get(FLAG_Method method, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                    const char **variant, FLAG_Dim *nb, FLAG_Strategy *strategy,
                                    bool *lookahead);

#endif
