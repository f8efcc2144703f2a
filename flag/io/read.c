/* Reading a file into an object. */
#include <flag.h>

#include "assembly.h"
#include "core/status.h"

static FLAG_Error read_as(const char *call, flag_storage storage, const char *path, FLAG_Obj *A)
{
    if (A)
        *A = (FLAG_Obj){0};
    if (!FLAG_Get_context())
        return flag_fail(FLAG_ERROR_NOT_INITIALIZED, call, "call FLAG_Init first");
    if (!path || !A)
        return flag_fail(FLAG_ERROR_ARGUMENT, call, "%s is NULL", path ? "A" : "path");

    flag_market market;
    FLAG_Error error = flag_market_open(&market, path, call);
    if (!error)
        error = flag_assemble(&market, storage, A);
    flag_market_close(&market);
    return error;
}

FLAG_Error FLAG_Obj_read(const char *path, FLAG_Obj *A)
{
    return read_as(__func__, STORAGE_DENSE, path, A);
}

FLAG_Error FLAG_Obj_read_band(const char *path, FLAG_Obj *A)
{
    return read_as(__func__, STORAGE_BAND, path, A);
}

FLAG_Error FLAG_Obj_read_compact(const char *path, FLAG_Obj *A)
{
    return read_as(__func__, STORAGE_COMPACT, path, A);
}

FLAG_Error FLAG_Obj_read_sparse(const char *path, FLAG_Obj *A)
{
    return read_as(__func__, STORAGE_SPARSE, path, A);
}

FLAG_Error FLAG_Obj_read_smallest(const char *path, FLAG_Obj *A)
{
    return read_as(__func__, STORAGE_SMALLEST, path, A);
}
