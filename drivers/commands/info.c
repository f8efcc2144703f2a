/* flag info */
#include "command.h"

static ExitCode info(const Arguments *arguments)
{
    command_start(arguments, false);
    size_t free_bytes = 0, total_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, &total_bytes));
    const char *table = FLAG_Get_info(FLAG_INFO_TUNING);

    /* clang-format off */
    report_record(arguments->format, json_pack("{ss ss ss ss sI sI ss ss?}",
        "version",     FLAG_Get_info(FLAG_INFO_VERSION),
        "backend",     FLAG_Get_info(FLAG_INFO_BACKEND),
        "reason",      FLAG_Get_info(FLAG_INFO_REASON),
        "device",      FLAG_Get_info(FLAG_INFO_DEVICE),
        "free_bytes",  (json_int_t)free_bytes,
        "total_bytes", (json_int_t)total_bytes,
        "libraries",   FLAG_Get_info(FLAG_INFO_LIBRARIES),
        "tuning",      *table ? table : NULL));
    /* clang-format on */
    return EXIT_DONE;
}

const Command info_command = {
    .name = "info",
    .operands = "",
    .summary = "show the version, the backend in use and why, and the libraries",
    .details = "Shows the version, the backend in use and why, its device and memory, the\n"
               "libraries underneath, and the tuning table in use.",
    .examples = "  flag info\n"
                "  flag info --backend cuda --json",
    .main = info,
};
