#include "spectrum.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/output.h"
#include "matrices/file.h"
#include "measure/matrix.h"
#include "measure/residual.h"
#include "measure/spectral.h"
#include "plot/figure.h"
#include "plot/values.h"

/* ---- Beginning ---- */

/* K, or 0 for all values. */
static FLAG_Dim number_asked(const char *const *option)
{
    if (option[LARGEST] && option[SMALLEST])
        refuse("give --largest or --smallest, but not both");
    return option[LARGEST]    ? one_number("--largest", option[LARGEST], 1, INT64_MAX)
           : option[SMALLEST] ? one_number("--smallest", option[SMALLEST], 1, INT64_MAX)
                              : 0;
}

static void show_stage(const char *stage, void *noun)
{
    progress("%ss: %s", (const char *)noun, stage);
}

Spectrum spectrum_begin(const Arguments *arguments, const char *noun, bool descends,
                        const char *const *options)
{
    const char *const *option = arguments->option;
    Spectrum spectrum = {arguments,      arguments->operand[0],         noun,           descends,
                         .status = "ok", .count = number_asked(option), .residual = NAN};
    for (int k = 0; options[k]; k++) {
        const char *path = option[FIRST_VECTORS + k];
        const bool piped = output_is_piped(path, arguments->format);
        if (piped && spectrum.is_piped)
            refuse("only one of %s and %s can go to standard output", options[0], options[k]);
        if (path && !piped)
            output_check(options[k], path, spectrum.path);
        spectrum.is_piped |= piped;
        spectrum.has_vectors |= path != NULL;
    }
    if (option[PLOT])
        figure_check("--plot", option[PLOT]);
    command_start(arguments, true);
    if (isatty(STDERR_FILENO))
        require(FLAG_Set_stage_watcher(show_stage, (void *)noun));
    return spectrum;
}

static void note(const Spectrum *spectrum, const char *key, json_t *value)
{
    json_object_set_new(spectrum->record, key, value);
}

void spectrum_choose(Spectrum *spectrum, FLAG_Obj A)
{
    const Shape shape = matrix_shape(A);
    const FLAG_Dim all = FLAG_Obj_min_dim(A);
    const bool largest = spectrum->arguments->option[LARGEST] != NULL;
    if (spectrum->count > all)
        refuse("--%s %lld: %s is %lld x %lld, so it has only %lld %s%s",
               largest ? "largest" : "smallest", (long long)spectrum->count, spectrum->path,
               (long long)shape.m, (long long)shape.n, (long long)all, spectrum->noun,
               all == 1 ? "" : "s");
    spectrum->count = spectrum->count > 0 ? spectrum->count : all;
    spectrum->first = largest == spectrum->descends ? 0 : all - spectrum->count;
    spectrum->record =
        json_pack("{sn sI sI}", "status", "m", (json_int_t)shape.m, "n", (json_int_t)shape.n);
    if (FLAG_Obj_is_band(A)) {
        note(spectrum, "kl", json_integer(shape.kl));
        note(spectrum, "ku", json_integer(shape.ku));
    }
}

void spectrum_require_room(const Spectrum *spectrum, FLAG_Obj A, double elements)
{
    const double needed = elements * (double)FLAG_Obj_datatype_size(FLAG_Obj_datatype(A));
    size_t free_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, NULL));
    if (needed > (double)free_bytes)
        refuse("%s: the %ss%s of a %lld x %lld matrix need %.0f more bytes of memory, and %zu "
               "bytes are free",
               spectrum->path, spectrum->noun, spectrum->has_vectors ? " and vectors" : "",
               (long long)FLAG_Obj_length(A), (long long)FLAG_Obj_width(A), needed, free_bytes);
}

/* ---- Outcomes ---- */

bool spectrum_fail(Spectrum *spectrum, const char *status, ExitCode code)
{
    spectrum->status = status;
    spectrum->code = code;
    FLAG_Status_clear();
    return false;
}

/* A file holds no NaN, so one that arises is an overflow. */
bool spectrum_succeeds(Spectrum *spectrum, FLAG_Error error)
{
    if (!is_numerical(error)) {
        require(error);
        progress("checking");
        return true;
    }
    if (error == FLAG_ERROR_NOT_POSITIVE_DEFINITE) {
        say("%s is not positive definite at column %lld", spectrum->arguments->operand[1],
            (long long)FLAG_Status_index());
        note(spectrum, "column", json_integer(FLAG_Status_index()));
        return spectrum_fail(spectrum, "not_positive_definite", EXIT_MATHEMATICS);
    }
    if (error == FLAG_ERROR_NO_CONVERGENCE) {
        say("%s: %s", spectrum->path, FLAG_Status_message());
        return spectrum_fail(spectrum, "no_convergence", EXIT_MATHEMATICS);
    }
    say("the %ss of %s overflow the range of double precision", spectrum->noun, spectrum->path);
    return spectrum_fail(spectrum, "inaccurate", EXIT_MATHEMATICS);
}

FLAG_Dim spectrum_take(Spectrum *spectrum, FLAG_Obj values)
{
    const FLAG_Dim first = FLAG_Obj_length(values) > spectrum->count ? spectrum->first : 0;
    spectrum->values = spectral_download(matrix_rows(values, first, spectrum->count));
    return first;
}

/* ---- Ending ---- */

static void print_results(const Spectrum *spectrum)
{
    const Format format = spectrum->arguments->format;
    const bool has_values = spectrum->code == EXIT_DONE;
    note(spectrum, "status", json_string(spectrum->status));
    note(spectrum, "first", json_integer(spectrum->first + 1));
    note(spectrum, "count", json_integer(spectrum->count));
    note(spectrum, "residual", report_number(spectrum->residual));
    if (format == FORMAT_JSON) {
        json_t *values = has_values ? json_array() : json_null();
        for (FLAG_Dim k = 0; has_values && k < spectrum->count; k++)
            if (json_array_append_new(values, json_real(spectrum->values[k])) != 0)
                refuse("no memory for the results");
        note(spectrum, "values", values);
    }
    report_record(format, spectrum->record);
    if (format == FORMAT_JSON || !has_values)
        return;
    puts("values");
    for (FLAG_Dim k = 0; k < spectrum->count; k++)
        printf("%.17g\n", spectrum->values[k]);
}

static void write_vectors(const Spectrum *spectrum)
{
    for (int k = 0; k < MOST_VECTORS; k++) {
        const char *path = spectrum->arguments->option[FIRST_VECTORS + k];
        if (path && strcmp(path, "-") != 0)
            progress("writing %s", path);
        else
            progress_clear();
        if (path)
            matrix_write(path, spectrum->vectors[k], false);
    }
}

ExitCode spectrum_end(Spectrum *spectrum)
{
    const char *plot = spectrum->arguments->option[PLOT];
    if (spectrum->code == EXIT_DONE && !residual_passes(spectrum->residual)) {
        say("the %ss of %s fail their check, with a scaled residual of %g", spectrum->noun,
            spectrum->path, spectrum->residual);
        spectrum_fail(spectrum, "inaccurate", EXIT_MATHEMATICS);
    }
    if (spectrum->code == EXIT_DONE)
        write_vectors(spectrum);
    if (spectrum->is_piped)
        json_decref(spectrum->record);
    else
        print_results(spectrum);
    if (spectrum->code == EXIT_DONE && plot)
        values_plot(&(Values){spectrum->noun, spectrum->path, spectrum->values, spectrum->first,
                              spectrum->count},
                    plot);
    free(spectrum->values);
    return spectrum->code;
}
