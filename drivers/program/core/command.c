#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

void command_pass_backend(const Arguments *arguments)
{
    if (arguments->backend && setenv("FLAG_BACKEND", arguments->backend, true) != 0)
        refuse("cannot choose the backend: %s", strerror(errno));
}

void command_start(const Arguments *arguments, bool announce)
{
    command_pass_backend(arguments);
    require(FLAG_Init());

    const char *asked = getenv("FLAG_BACKEND"), *taken = FLAG_Get_info(FLAG_INFO_BACKEND);
    if (announce && (!asked || strcmp(asked, taken) != 0))
        say("using the %s backend (%s): %s", taken, FLAG_Get_info(FLAG_INFO_DEVICE),
            FLAG_Get_info(FLAG_INFO_REASON));
    output_spare(FLAG_Get_info(FLAG_INFO_TUNING));
    if (*FLAG_Get_info(FLAG_INFO_TUNING_WARNING))
        warning("%s", FLAG_Get_info(FLAG_INFO_TUNING_WARNING));
}

ExitCode command_finish(ExitCode code)
{
    progress_clear();
    report_flush();
    flush_output();
    if (FLAG_Get_context())
        require(FLAG_Finalize());
    return code;
}
