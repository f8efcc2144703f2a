/* Writing a matrix in the format that the name of its file tells. */
#include <complex.h>
#include <stdlib.h>
#include <string.h>

#include "core/output.h"
#include "core/program.h"
#include "file.h"
#include "measure/matrix.h"
#include "npy.h"

/* In any letter case, and before any .gz. */
static bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path);
    length -= length > 3 && strcmp(path + length - 3, ".gz") == 0 ? 3 : 0;
    const size_t own = strlen(extension);
    return length >= own && strncasecmp(path + length - own, extension, own) == 0;
}

/* A whole number gets a point, so that no row or column is taken for labels. */
static void print_delimited(Text *text, FLAG_Obj A, const void *elements, char separator)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    for (FLAG_Dim i = 0; i < m; i++) {
        for (FLAG_Dim j = 0; j < n; j++) {
            const double complex x = matrix_element(elements, type, (size_t)(i + j * m));
            const size_t start = text->length;
            if (type == FLAG_DOUBLE)
                text_print(text, "%.17g", creal(x));
            else
                text_print(text, "(%.17g%+.17gj)", creal(x), cimag(x));
            if (!strpbrk(text->bytes + start, ".ejn"))
                text_print(text, ".0");
            text_append(text, j + 1 < n ? &separator : "\n", 1);
        }
    }
}

void matrix_write(const char *path, FLAG_Obj A, bool as_vector)
{
    const bool is_npy = has_extension(path, ".npy"), is_csv = has_extension(path, ".csv");
    if (!is_npy && !is_csv && !has_extension(path, ".tsv")) {
        require(FLAG_Obj_write(path, A));
        return;
    }
    Text text = {0};
    void *const elements = matrix_download(A);
    text_append(&text, "", 0);
    if (is_npy) {
        npy_print_header(&text, A, as_vector);
        text_append(&text, elements,
                    (size_t)(FLAG_Obj_length(A) * FLAG_Obj_width(A)) *
                        FLAG_Obj_datatype_size(FLAG_Obj_datatype(A)));
    } else {
        print_delimited(&text, A, elements, is_csv ? ',' : '\t');
    }
    free(elements);
    output_write(path, text.bytes, text.length);
    free(text.bytes);
}
