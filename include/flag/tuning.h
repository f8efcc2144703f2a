/* Tuning tables. An entry tells FLAG_Chol, FLAG_LU_piv, or FLAG_QR and FLAG_LQ, how to factor the
   matrices of one type whose rows and columns are both within a factor of 1.5 of its own. The
   nearest entry counts, and other matrices get the built-in defaults.

   A new context reads the user's table for its model of GPU or CPU, which `flag tune` writes. It
   lies in $XDG_DATA_HOME/flag/tuning, or in the folder that the environment variable FLAG_TUNING
   names; FLAG_TUNING=off leaves it out. A table that cannot be used is no error there:
   FLAG_Get_info(FLAG_INFO_TUNING_WARNING) says what is wrong with it.

   FLAG_Set_strategy and FLAG_Set_lookahead win over the table. An entry for another strategy than
   the one that was set is passed over, and so is one for imp1 or imp2 in asynchronous mode.

   `method` is FLAG_METHOD_CHOL, FLAG_METHOD_LU or FLAG_METHOD_QR. A `path` of NULL stands for the
   user's table. */
#ifndef FLAG_TUNING_H
#define FLAG_TUNING_H

#include "context.h"
#include "solve.h"

/* Replaces the context's table with that of a file. If the file is missing, damaged or of a later
   release, this fails with FLAG_ERROR_FILE and the table stays as it was. */
FLAG_API FLAG_Error FLAG_Tuning_load(const char *path);

/* Empties the context's table, which leaves the built-in defaults. */
FLAG_API FLAG_Error FLAG_Tuning_clear(void);

/* The name of variant k, from 0, of those that an entry can choose: "blk_var3", "tsqr" and so on.
   NULL past the last. */
FLAG_API const char *FLAG_Tuning_variant(FLAG_Method method, int k);

/* Gives the context's table an entry for m x n, in place of any that it had. nb is the variant's
   argument, and is ignored for "cholqr". That and "tsqr" need m >= 2 n and n >= 2. */
FLAG_API FLAG_Error FLAG_Tuning_set(FLAG_Method method, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                    const char *variant, FLAG_Dim nb, FLAG_Strategy strategy,
                                    bool lookahead);

/* How an m x n matrix would be factored now, by the table or by the built-in defaults. nb is 0 for
   "cholqr". Any of the pointers may be NULL. */
FLAG_API FLAG_Error FLAG_Tuning_get(FLAG_Method method, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                    const char **variant, FLAG_Dim *nb, FLAG_Strategy *strategy,
                                    bool *lookahead);

/* Merges the entries that FLAG_Tuning_set has made since the last save into a file, and makes its
   folder if need be. The file changes whole or not at all, and writers take turns. If it is damaged
   or of a later release, this fails with FLAG_ERROR_FILE and leaves it as it is. */
FLAG_API FLAG_Error FLAG_Tuning_save(const char *path);

#endif
