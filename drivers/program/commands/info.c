/* flag info */
#include "core/command.h"
#include "core/quote.h"

static ExitCode info(const Arguments *arguments)
{
    command_start(arguments, false);
    size_t free_bytes = 0, total_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, &total_bytes));
    const char *table = FLAG_Get_info(FLAG_INFO_TUNING);

    /* clang-format off */
    report_record(arguments->format, json_pack("{ss ss so so sI sI so so}",
        "version",     FLAG_Get_info(FLAG_INFO_VERSION),
        "backend",     FLAG_Get_info(FLAG_INFO_BACKEND),
        "reason",      quote_json(FLAG_Get_info(FLAG_INFO_REASON)),
        "device",      quote_json(FLAG_Get_info(FLAG_INFO_DEVICE)),
        "free_bytes",  (json_int_t)free_bytes,
        "total_bytes", (json_int_t)total_bytes,
        "libraries",   quote_json(FLAG_Get_info(FLAG_INFO_LIBRARIES)),
        "tuning",      quote_json(*table ? table : NULL)));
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
