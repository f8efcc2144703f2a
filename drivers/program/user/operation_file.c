#include "operation_file.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "check/trial.h"
#include "compiler.h"
#include "core/output.h"
#include "description.h"
#include "try/child.h"

typedef enum Part { RANDOMIZE, FLOPS, RESIDUAL, REFERENCE, PARTS } Part;

static const Operation *own; /* as the file has it */
static Operation operation;  /* with the functions below in place of the file's */
static Builtin origin;
static Text stem, titles[PARTS], residual_error;
static double most_flops; /* of the instances so far, for the time limit */

/* ---- The file's functions, which run in a child process ---- */

static void enter(Part part)
{
    child_enter_file(titles[part].bytes, most_flops);
}

/* Waits for the work on the device first. */
static FLAG_Error leave(void)
{
    const FLAG_Error error = FLAG_Sync();
    child_leave();
    return error;
}

static double count_flops(const FLAG_Obj *in)
{
    enter(FLOPS);
    const double flops = own->flops(in);
    child_leave();
    return flops;
}

static void randomize(const FLAG_Obj *in)
{
    enum { COMPLEX_FLOPS = 4 };
    most_flops = fmax(most_flops, COMPLEX_FLOPS * count_flops(in));
    if (!own->randomize)
        return;
    enter(RANDOMIZE);
    own->randomize(in);
    if (leave())
        refuse("%s fails: %s", titles[RANDOMIZE].bytes, FLAG_Status_message());
}

/* A wrong result may make a call fail, as pivots that are out of range do. */
static double find_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    residual_error.length = 0;
    enter(RESIDUAL);
    const double residual = own->residual(in, out);
    const FLAG_Error error = leave();
    if (!error)
        return residual >= 0 ? residual : NAN;
    if (error == FLAG_ERROR_MEMORY || error == FLAG_ERROR_BACKEND)
        refuse("%s fails: %s", titles[RESIDUAL].bytes, FLAG_Status_message());
    text_print(&residual_error, "%s", FLAG_Status_message());
    FLAG_Status_clear();
    return NAN;
}

const char *operation_residual_error(void)
{
    return residual_error.length > 0 ? residual_error.bytes : NULL;
}

static FLAG_Error run_reference(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb)
{
    child_enter_file(titles[REFERENCE].bytes,
                     most_flops * (double)FLAG_Obj_member_count(operands[0]));
    const FLAG_Error returned = variant_call(variant, operands, nb), kept = leave();
    const FLAG_Error error = kept ? kept : FLAG_Status_keep(returned, 0, NULL);
    if (error && !is_numerical(error))
        refuse("%s fails: %s", titles[REFERENCE].bytes, FLAG_Status_message());
    return error;
}

/* ---- Loading ---- */

static int compile(const char *path)
{
    build_require_readable(path);
    Build build;
    build_open(&build, FORMAT_JSON);
    char *const words[] = {"-g", "-Werror=incompatible-pointer-types",
                           "-Werror=implicit-function-declaration", (char *)path};
    const bool built = build_link(&build, words, LENGTH(words));
    if (!built && !build.failure.bytes)
        text_print(&build.failure, "%s does not compile and link", path);
    return build_close(&build, built);
}

/* The file stays open, lest a later one get its number, and so its name. */
static const Operation *find_description(const char *path)
{
    const int library = compile(path);
    const Operation *description = dlsym(build_load(library, path), "operation");
    Dl_info place;
    void *symbol = NULL;
    if (!description || !dladdr1(description, &place, &symbol, RTLD_DL_SYMENT) || !symbol ||
        ((const ElfW(Sym) *)symbol)->st_size != sizeof *description)
        refuse("%s describes no operation. It needs, not static,\n"
               "    const FLAG_Operation operation = {...};\n"
               "as in the file that 'flag new operation NAME' writes",
               path);
    return description;
}

const Operation *operation_load(const char *path)
{
    static const char *const parts[PARTS] = {".randomize", ".flops", ".residual", "reference"};
    if (own && strcmp(path, origin.path) != 0)
        refuse("%s and %s are two operations, and a command takes one", origin.path, path);
    if (own)
        return &operation;
    output_spare(path);
    for (Part part = 0; part < PARTS; part++)
        text_print(&titles[part], "the %s of %s", parts[part], path);
    stem = description_name_of(path);
    origin.path = path;
    own = find_description(path);

    operation = *own;
    operation.builtin = &origin;
    operation.name = given_or(own->name, stem.bytes);
    operation.summary = given_or(own->summary, operation.name);
    description_validate(&operation);

    operation.randomize = randomize;
    operation.flops = count_flops;
    operation.residual = find_residual;
    for (int k = 0; operation.variants[k].name; k++)
        operation.variants[k].adapter = k == 0 ? run_reference : trial_call;
    return &operation;
}
