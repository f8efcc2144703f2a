/* Reading A and B in the storage that the method needs. */
#include <math.h>

#include "matrices/file.h"
#include "measure/matrix.h"
#include "system.h"

static FLAG_Obj row_sums(FLAG_Obj A, const char *path)
{
    FLAG_Obj ones = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_width(A), 1);
    const FLAG_Obj b = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_length(A), 1);
    require(FLAG_Set(FLAG_ONE, ones));
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_ONE, A, ones, FLAG_ZERO, b);
    require(FLAG_Obj_free(&ones));
    if (!isfinite(matrix_measure(FLAG_Max_abs_value, b)))
        refuse("%s times a vector of ones overflows; give a right-hand side", path);
    return b;
}

/* Mixed precision gets a dense matrix, as do the methods that have a dense algorithm's name. */
static FLAG_Obj read_for(int method, Manner manner, const char *path)
{
    if (manner == IN_MIXED_PRECISION)
        return matrix_read_by(FLAG_Obj_read, path);
    return matrix_read_by(method == METHOD_CG          ? FLAG_Obj_read_smallest
                          : method == FLAG_METHOD_AUTO ? FLAG_Obj_read_compact
                          : method == FLAG_METHOD_BAND ? FLAG_Obj_read_band
                                                       : FLAG_Obj_read,
                          path);
}

/* The elements of the factors, at least. Those of mixed precision count half. */
static double size_of_factors(FLAG_Obj A, int method, Manner manner)
{
    const Shape shape = matrix_shape(A);
    if (method == METHOD_CG)
        return 0;
    if (FLAG_Obj_is_band(A))
        return (double)(shape.kl + shape.ku + 1) * (double)FLAG_Obj_min_dim(A);
    return (double)FLAG_Obj_min_dim(A) * (double)shape.n / (manner == IN_MIXED_PRECISION ? 2 : 1);
}

/* Before any pass over A. Beside the factors there are X and the residuals. */
static void check_room(const System *system, int method, Manner manner, FLAG_Dim sides)
{
    const Shape shape = matrix_shape(system->A);
    const double elements = size_of_factors(system->A, method, manner) +
                            ((double)shape.m + (double)shape.n) * (double)sides;
    const double needed = elements * (double)FLAG_Obj_datatype_size(FLAG_Obj_datatype(system->A));
    size_t free_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, NULL));
    if (needed > (double)free_bytes)
        refuse(
            "%s: solving with a %lld x %lld matrix needs %.0f more bytes of memory, and %zu bytes "
            "are free",
            system->path, (long long)shape.m, (long long)shape.n, needed, free_bytes);
}

System system_read(int method, Manner manner, const char *a_path, const char *b_path)
{
    System system = {
        .path = a_path, .A = read_for(method, manner, a_path), .is_vector = true, .rcond = NAN};
    if (b_path)
        system.B = matrix_read_rows(b_path, FLAG_Obj_length(system.A), &system.is_vector);
    if (b_path && FLAG_Obj_length(system.B) != FLAG_Obj_length(system.A))
        refuse("%s has %lld rows, but %s has %lld", a_path, (long long)FLAG_Obj_length(system.A),
               b_path, (long long)FLAG_Obj_length(system.B));
    check_room(&system, method, manner, b_path ? FLAG_Obj_width(system.B) : 1);
    if (!b_path)
        system.B = row_sums(system.A, a_path);
    if (FLAG_Obj_is_complex(system.A) || FLAG_Obj_is_complex(system.B)) {
        matrix_make_complex(&system.A, a_path);
        matrix_make_complex(&system.B, b_path);
    }
    system.rank = FLAG_Obj_min_dim(system.A);
    system.X = matrix_create(FLAG_Obj_datatype(system.A), FLAG_Obj_width(system.A),
                             FLAG_Obj_width(system.B));
    return system;
}
