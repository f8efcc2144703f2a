#include "candidate.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "user/compiler.h"

enum { LIBFLAME_SUCCESS = -1 };

/* FLAG_TRY_BLK(R, yes, no) is `yes` if the function is a blocked variant that returns R. Only the
   call of the right kind is ever made; the other has a null pointer, so that it compiles. */
static const char shim[] =
    "#include <flag.h>\n"
    "#define FLAG_TRY_UNB(R, yes, no) \\\n"
    "    _Generic(&FLAG_TRY_NAME, R (*)(FLAG_TRY_PARAMETERS): yes, default: no)\n"
    "#define FLAG_TRY_NB(R, NB) R (*)(FLAG_TRY_PARAMETERS, NB)\n"
    "#define FLAG_TRY_BLK(R, yes, no) _Generic(&FLAG_TRY_NAME, \\\n"
    "    FLAG_TRY_NB(R, int): yes, FLAG_TRY_NB(R, unsigned): yes, \\\n"
    "    FLAG_TRY_NB(R, long): yes, FLAG_TRY_NB(R, unsigned long): yes, \\\n"
    "    FLAG_TRY_NB(R, long long): yes, FLAG_TRY_NB(R, unsigned long long): yes, default: no)\n"
    "#define FLAG_TRY_IF(KIND, yes, no) KIND(FLAG_Error, yes, KIND(int, yes, no))\n"
    "#define FLAG_TRY_FUNCTION(KIND) FLAG_TRY_IF(KIND, &FLAG_TRY_NAME, (int (*)(FLAG_Obj, ...))0)\n"
    "_Static_assert(FLAG_TRY_IF(FLAG_TRY_BLK, 1, FLAG_TRY_IF(FLAG_TRY_UNB, 1, 0)), \"\");\n"
    "const int flag_try_blocked = FLAG_TRY_IF(FLAG_TRY_BLK, 1, 0);\n"
    "const int flag_try_returns_int = FLAG_TRY_BLK(int, 1, FLAG_TRY_UNB(int, 1, 0));\n"
    "#ifdef FLAG_FLAME_H\n"
    "const int flag_try_uses_flame = 1;\n"
    "#else\n"
    "const int flag_try_uses_flame = 0;\n"
    "#endif\n"
    "int flag_try_returned;\n"
    "FLAG_Error flag_try_blk(FLAG_TRY_PARAMETERS, FLAG_Dim flag_try_nb) {\n"
    "    flag_try_returned = FLAG_TRY_FUNCTION(FLAG_TRY_BLK)(FLAG_TRY_ARGUMENTS, flag_try_nb);\n"
    "    return FLAG_SUCCESS;\n"
    "}\n"
    "FLAG_Error flag_try_unb(FLAG_TRY_PARAMETERS) {\n"
    "    flag_try_returned = FLAG_TRY_FUNCTION(FLAG_TRY_UNB)(FLAG_TRY_ARGUMENTS);\n"
    "    return FLAG_SUCCESS;\n"
    "}\n";

/* The operands get names that cannot hide the user's function. */
static void define_operands(Text *text, const char *macro, const char *type, const Source *source)
{
    text_print(text, "#define %s", macro);
    for (int k = 0; source->operation->operands[k].name; k++)
        text_print(text, "%s %s flag_try_%d", k > 0 ? "," : "", type, k);
    text_print(text, "\n");
}

Text candidate_shim(const Source *source)
{
    Text text = {0};
    text_print(&text, "#define FLAG_TRY_NAME %s\n", source->name);
    define_operands(&text, "FLAG_TRY_PARAMETERS", "FLAG_Obj", source);
    define_operands(&text, "FLAG_TRY_ARGUMENTS", "", source);
    text_print(&text, "%s", shim);
    return text;
}

static void *find(void *library, const char *symbol)
{
    void *address = dlsym(library, symbol);
    if (!address)
        refuse("cannot load the variant: %s", dlerror());
    return address;
}

static bool holds(void *library, const char *symbol)
{
    return *(const int *)find(library, symbol);
}

void candidate_load(Candidate *candidate)
{
    const Source *source = &candidate->source;
    child_announce(source->name, &(Case){0}, 0);
    child_enter(); /* it may have constructors */
    void *loaded = build_load(candidate->library, source->path);
    child_leave();

    const bool blocked = holds(loaded, "flag_try_blocked");
    candidate->variant = (Variant){.name = source->name,
                                   .operands = operation_operand_count(source->operation),
                                   .kind = blocked ? FLAG_BLOCKED : FLAG_UNBLOCKED,
                                   .adapter = candidate_call};
    const void *const function = find(loaded, blocked ? "flag_try_blk" : "flag_try_unb");
    memcpy(&candidate->variant.function, &function, sizeof function);
    candidate->returned = find(loaded, "flag_try_returned");
    if (holds(loaded, "flag_try_returns_int"))
        candidate->convention =
            holds(loaded, "flag_try_uses_flame") ? RETURNS_LIBFLAME : RETURNS_INT;
}

void candidate_announce(const Candidate *candidate, const Case *where, const Problem *problem)
{
    child_announce(candidate->source.name, where, problem_flops(problem));
}

FLAG_Error candidate_call(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb)
{
    child_enter();
    const FLAG_Error returned = variant_call(variant, operands, nb), kept = FLAG_Sync();
    child_leave();
    return kept ? kept : FLAG_Status_keep(returned, 0, NULL);
}

Ending candidate_run(const Candidate *candidate, const Case *where, const Problem *problem)
{
    Variant plain = candidate->variant;
    plain.adapter = candidate_call;
    candidate_announce(candidate, where, problem);
    const FLAG_Dim live = FLAG_Obj_live_count(NULL, NULL);
    Ending ending = {.kept = problem_run(problem, &plain)};
    ending.returned = *candidate->returned;
    ending.failed_column = FLAG_Status_index();
    ending.leaks = FLAG_Obj_live_count(&ending.leaked_m, &ending.leaked_n) - live;
    return ending;
}

int candidate_success(const Candidate *candidate)
{
    return candidate->convention == RETURNS_LIBFLAME ? LIBFLAME_SUCCESS : FLAG_SUCCESS;
}
