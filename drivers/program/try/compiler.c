#include "compiler.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "candidate.h"
#include "user/compiler.h"

/* The files of the steps, each of which returns whether it succeeded. */
enum { ASSEMBLY, SHIM, OBJECT, OPERATION, FILES };
static const char *const file_names[FILES] = {"variant.s", "shim.c", "variant.o", "operation.o"};

typedef struct Job {
    Build build;
    const Source *source;
    Text file[FILES];
} Job;

/* The file alone, so that the compiler's messages are about nothing else. */
static bool compile_source(Job *job)
{
    char *const path = (char *)job->source->path;
    if (build_compile(&job->build, false,
                      (char *[]){"-Wall", "-O0", "-fno-lto", "-S", path, "-o",
                                 job->file[ASSEMBLY].bytes, NULL}))
        return true;
    if (!job->build.failure.bytes)
        text_print(&job->build.failure, "%s does not compile", path);
    return false;
}

static void print_signatures(Text *text, const Source *source)
{
    text_print(text, "A variant of %s in this file is one of", source->operation->name);
    variant_print_signatures(text, source->operation, source->name);
}

/* The assembly names each function that the file defines in a line `.type NAME, @function`,
   which follows `.globl NAME` unless it is static. */
static bool find_function(Job *job)
{
    const Source *source = job->source;
    FILE *assembly = fopen(job->file[ASSEMBLY].bytes, "r");
    Text others = {0};
    bool found = false;
    char line[LINE_MAX], name[LINE_MAX], global[LINE_MAX] = "";
    while (assembly && !found && fgets(line, sizeof line, assembly)) {
        if (sscanf(line, " .glob%*s %s", global) == 1 || sscanf(line, " .type %[^,]", name) != 1 ||
            !strstr(line + strcspn(line, ","), "function"))
            continue;
        found = strcmp(name, source->name) == 0;
        if (strcmp(name, global) == 0)
            text_print(&others, "%s%s", others.bytes ? ", " : ", only ", name);
    }
    if (assembly)
        fclose(assembly);

    if (!found) {
        text_print(&job->build.failure,
                   "%s defines no function %s%s. The function must have the file's name.\n",
                   source->path, source->name, others.bytes ? others.bytes : "");
        print_signatures(&job->build.failure, source);
    }
    free(others.bytes);
    return found;
}

static bool write_shim(Job *job)
{
    const Text shim = candidate_shim(job->source);
    FILE *file = fopen(job->file[SHIM].bytes, "w");
    bool written = file && fputs(shim.bytes, file) >= 0;
    written &= file && fclose(file) == 0;
    if (!written)
        text_print(&job->build.failure, "cannot write %s: %s", job->file[SHIM].bytes,
                   strerror(errno));
    free(shim.bytes);
    return written;
}

static bool compile_shim(Job *job)
{
    const Source *source = job->source;
    if (build_compile(&job->build, true,
                      (char *[]){"-w", "-O2", "-g", "-include", (char *)source->path, "-c",
                                 job->file[SHIM].bytes, "-o", job->file[OBJECT].bytes, NULL}))
        return true;
    text_print(&job->build.failure, "%s in %s has the wrong signature.\n", source->name,
               source->path);
    print_signatures(&job->build.failure, source);
    return false;
}

/* A variant may call the functions in its operation's file, whose warnings have been printed. Its
 * own go first if the names clash. */
static bool link_library(Job *job, char *const *helpers, int helper_count)
{
    char *files[MAX_LINKED_WORDS] = {job->file[OBJECT].bytes};
    memcpy(files + 1, helpers, (size_t)helper_count * sizeof *helpers);
    int count = 1 + helper_count;
    char *const operation = (char *)operation_path(job->source->operation);
    if (operation) {
        files[count++] = job->file[OPERATION].bytes;
        build_compile(&job->build, false,
                      (char *[]){"-w", "-O2", "-c", operation, "-o", files[count - 1], NULL});
        files[count++] = "-Wl,-z,muldefs";
    }
    if (build_link(&job->build, files, count))
        return true;
    text_print(&job->build.failure,
               "%s does not link. If it calls functions in other files, name those files after it",
               job->source->path);
    if (operation)
        text_print(&job->build.failure, ". Those in %s must not be static", operation);
    return false;
}

int compiler_build(const Source *source, char *const *helpers, int helper_count, Format format)
{
    build_require_readable(source->path);
    for (int k = 0; k < helper_count; k++)
        build_require_readable(helpers[k]);
    Job job = {.source = source};
    build_open(&job.build, format);
    for (int k = 0; k < FILES; k++)
        text_print(&job.file[k], "%s/%s", job.build.folder.bytes, file_names[k]);

    const bool built = compile_source(&job) && find_function(&job) && write_shim(&job) &&
                       compile_shim(&job) && link_library(&job, helpers, helper_count);
    for (int k = 0; k < FILES; k++)
        free(job.file[k].bytes);
    return build_close(&job.build, built);
}
