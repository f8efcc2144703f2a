#include "output.h"

#include <string.h>

#include "core/status.h"

static FLAG_Error report(const flag_output *output, int cause)
{
    if (cause == 0)
        return FLAG_SUCCESS;
    return flag_fail(FLAG_ERROR_FILE, output->call, "cannot write %s: %s", output->name,
                     strerror(cause));
}

FLAG_Error flag_output_open(flag_output *output, const char *path, const char *call)
{
    output->call = call;
    output->name = strcmp(path, "-") ? path : "standard output";
    return report(output, flag_atomic_file_open(&output->atomic, path));
}

FLAG_Error flag_output_close(flag_output *output, FLAG_Error outcome)
{
    const int cause = flag_atomic_file_close(&output->atomic, outcome == FLAG_SUCCESS);
    return outcome != FLAG_SUCCESS ? outcome : report(output, cause);
}
