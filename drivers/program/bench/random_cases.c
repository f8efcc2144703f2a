/* An operation gets a few cases, one in each equal part of the logarithm of the order, and goes
   through the types in turn. Each case has random numbers of its own, so a new operation changes no
   other's cases. */
#include "random_cases.h"

#include "measure/best_peer.h"

/* What is drawn for single matrices, or for batches. */
typedef struct Range {
    int cases;               /* for each operation */
    double least, most;      /* the order, which is the smaller side of a factorization */
    double longest, members; /* the most rows or columns, and members */
    double bytes, work;      /* the most for an operand, and for m n min(m, n) in all members */
    double band_bytes, width;
} Range;

/* clang-format off */
static const Range ranges[2][2][2] = { /* by the GPU, batches and --quick */
    /*  cases least most  longest members  bytes    work    band_bytes width */
    {{{3,     4,   512,   20000,       0, 0x1p22, 0x1p27,   0x1p20,  64},
      {1,     4,    96,     500,       0, 0x1p17, 0x1p20,   0x1p15,  16}},
     {{4,     1,   256,     256,    2000, 0x1p21, 0x1p25,   0x1p19,  16},
      {2,     1,    32,      48,      50, 0x1p16, 0x1p18,   0x1p15,   4}}},
    {{{3,    16,  8192, 1000000,       0, 0x1p29, 0x1p39,   0x1p24, 256},
      {1,    16,  2048,  100000,       0, 0x1p26, 0x1p33,   0x1p21,  64}},
     {{5,     1,  2048,    2048,  300000, 0x1p28, 0x1p34,   0x1p25,  32},
      {2,     1,   256,     512,   30000, 0x1p24, 0x1p29,   0x1p22,   8}}},
};

static const Range spectral_ranges[2][2][2] = {
    {{{3,     2,   256,   10000,       0, 0x1p22, 0x1p24,        0,   0},
      {1,     2,    64,     500,       0, 0x1p17, 0x1p18,        0,   0}},
     {{3,     2,   128,     128,    2000, 0x1p20, 0x1p22,        0,   0},
      {2,     2,    32,      48,      50, 0x1p16, 0x1p16,        0,   0}}},
    {{{6,     2, 16384, 1000000,       0, 0x1p31, 0x1p42,        0,   0},
      {4,     2,  2048,  100000,       0, 0x1p26, 0x1p33,        0,   0}},
     {{5,     2,  1024,    2048,  300000, 0x1p27, 0x1p33,        0,   0},
      {3,     2,   256,     512,   30000, 0x1p24, 0x1p29,        0,   0}}},
};
/* clang-format on */

/* A case that no peer takes is drawn again, so many times. */
enum { ATTEMPTS = 32 };

/* The members that a batch may have whatever their size. */
enum { FEW_MEMBERS = 4 };

/* So many that a loop over them is no peer. */
enum { MANY_MEMBERS = 1000 };

/* ---- Random numbers, by Steele, Lea and Flood's SplitMix64 ---- */

typedef uint64_t Random;

static uint64_t next(Random *random)
{
    uint64_t z = *random += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

static Random branch(Random random, uint64_t number)
{
    return next(&(Random){next(&random) ^ number});
}

/* In [0, 1). */
static double uniform(Random *random)
{
    return (double)(next(random) >> 11) * 0x1p-53;
}

static bool one_in(Random *random, int outcomes)
{
    return next(random) % (uint64_t)outcomes == 0;
}

/* The whole number that lies a share of the way from `least` to `most`, by its logarithm. */
static FLAG_Dim part_way(double share, double least, double most)
{
    return (FLAG_Dim)(least * pow((floor(fmax(most, least)) + 1) / least, share));
}

static FLAG_Dim log_uniform(Random *random, double least, double most)
{
    return part_way(uniform(random), least, most);
}

/* ---- Shapes ---- */

/* One m x n matrix is square, tall, or now and then wide. */
static Shape draw_rectangle(Random *random, const Operation *operation, FLAG_Dim order, Range range)
{
    const double n = (double)order;
    const double longest = fmin(range.longest, fmin(range.bytes / n, range.work / (n * n)));
    const FLAG_Dim longer = log_uniform(random, n, longest);
    if (operation_builtin(operation)->proportions == TALL_SHAPE)
        return case_usual_shape(operation, longer, order);
    if (one_in(random, 2))
        return case_usual_shape(operation, order, order);
    return one_in(random, 4) ? case_usual_shape(operation, order, longer)
                             : case_usual_shape(operation, longer, order);
}

/* The first size is the order, and each other one is usual or anything up to a few times that. */
static Shape draw_sizes(Random *random, const Operation *operation, FLAG_Dim order, Range range)
{
    const Sizes sizes = operation_sizes(operation);
    Shape shape = case_usual_shape(operation, order, order);
    for (int k = 1; k < sizes.count; k++)
        if (one_in(random, 2))
            *shape_size(operation, &shape, sizes.name[k]) =
                log_uniform(random, 1, fmin(4 * (double)order, range.most));
    shape_settle(operation, &shape);
    return shape;
}

/* In a batch the order is that of the members, and half of them have five diagonals at most. For
   one band it is the width that goes through its range. */
static Shape draw_band(Random *random, const Operation *operation, double share, Range range)
{
    const bool is_batch = range.members > 0;
    const FLAG_Dim width = !is_batch           ? part_way(share, 1, range.width)
                           : one_in(random, 2) ? 1 + one_in(random, 2)
                                               : log_uniform(random, 1, range.width);
    const double shortest = 2 * (double)width + 1;
    const FLAG_Dim n = is_batch ? part_way(share, shortest, range.most)
                                : log_uniform(random, 4 * shortest, range.bytes / shortest);
    Shape shape = case_usual_shape(operation, n, n);
    shape.kl = shape.ku = width;
    if (width > 1 && !operation_is_triangular(operation) && one_in(random, 3))
        *(one_in(random, 2) ? &shape.kl : &shape.ku) = log_uniform(random, 1, (double)width);
    return shape;
}

/* A loop of spectral calls takes milliseconds for each member, however small. */
static bool has_slow_loop_alone(const Operation *operation, Shape shape)
{
    shape.members = MANY_MEMBERS;
    return operation_builtin(operation)->spectral && !timed_has_rival(operation, shape);
}

static FLAG_Dim draw_members(Random *random, const Operation *operation, Shape shape, Range range)
{
    double most = has_slow_loop_alone(operation, shape) ? FEW_MEMBERS : range.members;
    for (int k = 0; operation->operands[k].name; k++) {
        const Shape own = operand_shape(operation, k, shape);
        const double n = (double)own.n;
        const double m = (double)(operation->operands[k].band ? shape.kl + shape.ku + 1 : own.m);
        most = fmin(most, fmin(range.bytes / (m * n), range.work / (m * n * fmin(m, n))));
    }
    return log_uniform(random, 2, fmax(most, FEW_MEMBERS));
}

static bool has_vectors(const Operation *operation)
{
    return operation_builtin(operation)->proportions == LONG_VECTORS;
}

/* From here on `bytes` counts elements, and complex work counts four times. */
static Range range_for(Range range, const BenchCase *bench)
{
    const bool is_complex = bench->type == FLAG_COMPLEX || bench->type == FLAG_DOUBLE_COMPLEX;
    const double bytes = operation_is_banded(bench->operation) ? range.band_bytes : range.bytes;
    range.bytes = bytes / (double)FLAG_Obj_datatype_size(bench->type);
    range.work /= is_complex ? 4 : 1;
    if (range.members == 0)
        range.most =
            has_vectors(bench->operation) ? range.longest : fmin(range.most, cbrt(range.work));
    if (has_vectors(bench->operation))
        range.least = fmax(range.least, 3);
    return range;
}

static Shape draw_shape(Random *random, const BenchCase *bench, double share, Range range)
{
    const Operation *operation = bench->operation;
    const FLAG_Dim order = part_way(share, range.least, range.most);
    Shape shape = operation_is_banded(operation) ? draw_band(random, operation, share, range)
                  : operation_has_rectangle(operation)
                      ? draw_rectangle(random, operation, order, range)
                      : draw_sizes(random, operation, order, range);
    if (range.members > 0)
        shape.members = draw_members(random, operation, shape, range);
    return shape;
}

/* ---- Cases ---- */

static Layout draw_layout(Random *random, bool is_batch)
{
    static const Layout of_one[] = {LAYOUT_USUAL, LAYOUT_USUAL, LAYOUT_PACKED, LAYOUT_ROWS};
    static const Layout of_batch[] = {LAYOUT_USUAL, LAYOUT_USUAL, LAYOUT_USUAL, LAYOUT_USUAL,
                                      LAYOUT_USUAL, LAYOUT_ROWS,  LAYOUT_ROWS,  LAYOUT_INTERLEAVED};
    return is_batch ? of_batch[next(random) % LENGTH(of_batch)]
                    : of_one[next(random) % LENGTH(of_one)];
}

/* The operation's case number k. Returns whether it has a peer. */
static bool draw_case(Random of_operation, const Operation *operation, int k, Range range,
                      BenchCase *bench)
{
    enum { TYPES = 4, REAL_TYPES = 2 };
    Random random = branch(of_operation, (uint64_t)k);
    const uint64_t turn = next(&of_operation) + (uint64_t)k;
    const Choice type = type_names[turn % (operation->real_only ? REAL_TYPES : TYPES)];
    *bench = case_start(operation, (FLAG_Datatype)type.value);
    if (operation_has_uplo(operation) && one_in(&random, 3))
        bench->uplo = FLAG_UPPER_TRIANGULAR;
    if (!operation_is_banded(operation))
        bench->layout = draw_layout(&random, range.members > 0);
    if (has_vectors(operation) && bench->layout != LAYOUT_INTERLEAVED)
        bench->layout = LAYOUT_USUAL;

    const double share = (k + uniform(&random)) / range.cases;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        bench->shape = draw_shape(&random, bench, share, range_for(range, bench));
        if (operation_takes(operation, bench->shape) && timed_has_rival(operation, bench->shape)) {
            case_name(bench);
            return true;
        }
    }
    return false;
}

/* One that has a loop alone beside it would flatter the batches. */
static bool has_rival_for_many(const Operation *operation)
{
    enum { ORDER = 8 };
    Shape shape = case_usual_shape(operation, ORDER, ORDER);
    shape.kl = shape.ku = 1;
    shape.members = MANY_MEMBERS;
    return operation_takes_batches(operation) && timed_has_rival(operation, shape);
}

int random_cases(uint64_t seed, bool quick, BenchCase cases[static MAX_RANDOM_CASES])
{
    int count = 0;
    for (int batches = 1; batches >= 0; batches--) {
        for (const Operation *const *operation = operations; *operation; operation++) {
            if (batches && !has_rival_for_many(*operation))
                continue;
            const bool spectral = operation_builtin(*operation)->spectral;
            const Range range = (spectral ? spectral_ranges : ranges)[uses_gpu()][batches][quick];
            Random random = branch(seed, (uint64_t)batches);
            for (const char *letter = (*operation)->name; *letter; letter++)
                random = branch(random, (uint64_t)*letter);
            for (int k = 0; k < range.cases; k++)
                count += draw_case(random, *operation, k, range, &cases[count]);
        }
    }
    return count;
}
