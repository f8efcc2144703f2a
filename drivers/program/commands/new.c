/* flag new: a variant with its partitioning in place, and its updates left to the user. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/command.h"
#include "core/list.h"
#include "core/quote.h"
#include "new/factoring.h"
#include "new/skeleton.h"
#include "operations/catalog.h"
#include "user/description.h"
#include "user/example.h"

enum { PARTITION, DIRECTION, UNBLOCKED };
enum { FORWARD, BACKWARD };

static const Choice direction_names[] = {{"forward", FORWARD}, {"backward", BACKWARD}, {0}};

/* C's keywords up to C23, and the macros and types that come with the compiler and with flag.h. */
static const char taken_names[] =
    " alignas alignof asm auto bool break case char const constexpr continue default do double else"
    " enum extern false float for goto if inline int long nullptr register restrict return short"
    " signed sizeof static static_assert struct switch thread_local true typedef typeof"
    " typeof_unqual union unsigned void volatile while main linux unix offsetof va_list alloca"
    " NULL EOF FILE BUFSIZ ";

static bool has_affixes(const char *name, const char *prefix, const char *suffix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 && strlen(name) >= strlen(suffix) &&
           strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

static void require_free_name(const char *name)
{
    char word[NAME_BYTES + 2];
    snprintf(word, sizeof word, " %s ", name);
    if (has_affixes(name, "FLAG_", ""))
        refuse("names that start with FLAG_ belong to the library; choose another");
    if (strstr(taken_names, word) || dlsym(RTLD_DEFAULT, name) || has_affixes(name, "_", "") ||
        has_affixes(name, "", "_t") || has_affixes(name, "", "_MAX"))
        refuse("the name '%s' is taken or reserved by C or its libraries; choose another", name);
}

/* An interrupt waits until the file is whole. */
static void write_new_file(const char *path, const char *text)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        refuse("%s exists already; choose another name, or remove it first", path);
    if (!file)
        refuse("cannot write %s: %s", path, strerror(errno));

    const bool written = fputs(text, file) >= 0;
    if (fclose(file) != 0 || !written) {
        const int cause = errno;
        unlink(path);
        refuse("cannot write %s: %s", path, strerror(cause));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static Text path_for(const char *name)
{
    Text path = {0};
    text_print(&path, "%s%s", name, has_affixes(name, "", ".c") ? "" : ".c");
    return path;
}

static ExitCode new_operation(const Arguments *arguments)
{
    for (int k = PARTITION; k <= UNBLOCKED; k++)
        if (arguments->option[k])
            refuse("--%s is for a variant, so leave it out", new_command.options[k].name);
    const Text path = path_for(arguments->operand[1]), name = description_name_of(path.bytes);
    if (!description_is_name(name.bytes))
        refuse("an operation has the name of its file, which takes " DESCRIPTION_NAME_RULE);

    write_new_file(path.bytes, operation_example);
    if (arguments->format == FORMAT_JSON)
        report_record(FORMAT_JSON,
                      json_pack("{so ss}", "file", quote_json(path.bytes), "op", name.bytes));
    else
        printf("Wrote %s, a working operation. Edit it into your own, then run\n"
               "    flag run %s\n"
               "    flag new %s VARIANT\n",
               path.bytes, path.bytes, path.bytes);
    free(name.bytes);
    free(path.bytes);
    return EXIT_DONE;
}

static ExitCode new_variant(const Arguments *arguments)
{
    const Operation *operation = operation_find_for_variant(arguments->operand[0]);
    const char *name = arguments->operand[1], *given = arguments->option[DIRECTION];
    const int direction = given ? choice_value("--direction", given, direction_names) : FORWARD;
    Loop loop = loop_of(operation, arguments->option[PARTITION]);
    loop.blocked = !arguments->option[UNBLOCKED];
    loop.backward = direction == BACKWARD;
    factoring_require_possible(&loop);

    const Text path = path_for(name);
    const Source source = source_of(operation, path.bytes);
    require_free_name(source.name);

    Text cuts = {0};
    loop_print_cuts(&cuts, &loop);

    /* clang-format off */
    json_t *record = arguments->format != FORMAT_JSON ? NULL : json_pack("{so ss ss ss ss ss}",
        "file",      quote_json(path.bytes),
        "op",        operation->name,
        "variant",   source.name,
        "kind",      loop.blocked ? "blocked" : "unblocked",
        "partition", cuts.bytes,
        "direction", choice_name(direction, direction_names));
    /* clang-format on */

    const Text text = skeleton_of(&source, &loop);
    write_new_file(path.bytes, text.bytes);
    if (record)
        report_record(FORMAT_JSON, record);
    else
        printf("Wrote %s, which partitions %s. Fill in its updates, then run\n"
               "    flag try %s --op %s\n",
               path.bytes, cuts.bytes, path.bytes, arguments->operand[0]);
    free(cuts.bytes);
    free(text.bytes);
    free(path.bytes);
    return EXIT_DONE;
}

static ExitCode new_file(const Arguments *arguments)
{
    return strcmp(arguments->operand[0], "operation") == 0 ? new_operation(arguments)
                                                           : new_variant(arguments);
}

const Command new_command = {
    .name = "new",
    .operands = "OP NAME",
    .min_operands = 2,
    .max_operands = 2,
    .takes_words = true,
    .summary = "write a variant or an operation that is ready to edit",
    .details = "Writes NAME.c, a variant of an operation such as chol, with the partitioning in\n"
               "place and the updates left to you. It never overwrites a file. 'flag try' checks\n"
               "and times the variant.\n"
               "\n"
               "flag new operation NAME writes a working operation: its operands, a random\n"
               "instance, its flops, its residual and a reference variant. Edit it into your\n"
               "own. That file may then stand wherever a command takes OP.\n"
               "\n"
               "--partition names an operand and its partitioning: 2x2, 2x1 (by rows) or 1x2 (by\n"
               "columns). The other operands follow conformally. The default is 2x2 for a square\n"
               "or a factored matrix, and else 2x1. Another form alone is for the result.",
    .examples = "  flag new chol my_chol\n"
                "  flag new lu my_lu\n"
                "  flag new qr my_qr\n"
                "  flag new gemm my_gemm --partition A:1x2\n"
                "  flag new band-lu my_band\n"
                "  flag new trinv my_trinv --direction backward --unblocked\n"
                "  flag new operation ldlt\n"
                "  flag new ldlt.c ldlt_blk",
    .options =
        {
            [PARTITION] = {"partition", 0, "HOW", "2x2, 2x1 or 1x2, or as in B:1x2"},
            [DIRECTION] = {"direction", 0, "NAME",
                           "forward from the top or the left, or backward (forward)"},
            [UNBLOCKED] = {"unblocked", 0, NULL, "one row or column in each iteration"},
        },
    .main = new_file,
};
