/* Problems from Hock and Schittkowski, Test Examples for Nonlinear Programming Codes (1981), under
   their numbers there. The optimum of 106 is the later, lower one. */
#include <math.h>

#include "nonlinear.h"

static double complex sq(double complex x)
{
    return x * x;
}

static double complex cube(double complex x)
{
    return x * x * x;
}

static double complex squares(const double complex *x, int n)
{
    return n > 0 ? sq(x[n]) + squares(x, n - 1) : 0;
}

static double complex hs6(const double complex *x, double complex *c)
{
    c[0] = 10 * (x[2] - sq(x[1]));
    return sq(1 - x[1]);
}

static double complex hs7(const double complex *x, double complex *c)
{
    c[0] = sq(1 + sq(x[1])) + sq(x[2]) - 4;
    return clog(1 + sq(x[1])) - x[2];
}

static double complex hs10(const double complex *x, double complex *c)
{
    c[0] = 3 * sq(x[1]) - 2 * x[1] * x[2] + sq(x[2]) - 1;
    return x[1] - x[2];
}

static double complex hs14(const double complex *x, double complex *c)
{
    c[0] = x[1] - 2 * x[2] + 1;
    c[1] = sq(x[1]) / 4 + sq(x[2]) - 1;
    return sq(x[1] - 2) + sq(x[2] - 1);
}

static double complex hs15(const double complex *x, double complex *c)
{
    c[0] = 1 - x[1] * x[2];
    c[1] = -x[1] - sq(x[2]);
    return 100 * sq(x[2] - sq(x[1])) + sq(1 - x[1]);
}

static double complex hs21(const double complex *x, double complex *c)
{
    c[0] = 10 - 10 * x[1] + x[2];
    return sq(x[1]) / 100 + sq(x[2]) - 100;
}

static double complex hs26(const double complex *x, double complex *c)
{
    c[0] = (1 + sq(x[2])) * x[1] + sq(sq(x[3])) - 3;
    return sq(x[1] - x[2]) + sq(sq(x[2] - x[3]));
}

static double complex hs27(const double complex *x, double complex *c)
{
    c[0] = x[1] + sq(x[3]) + 1;
    return sq(x[1] - 1) / 100 + sq(x[2] - sq(x[1]));
}

static double complex hs35(const double complex *x, double complex *c)
{
    c[0] = x[1] + x[2] + 2 * x[3] - 3;
    return 9 - 8 * x[1] - 6 * x[2] - 4 * x[3] + 2 * x[1] * (x[1] + x[2] + x[3]) + 2 * sq(x[2]) +
           sq(x[3]);
}

static double complex hs37(const double complex *x, double complex *c)
{
    c[0] = x[1] + 2 * x[2] + 2 * x[3] - 72;
    c[1] = -x[1] - 2 * x[2] - 2 * x[3];
    return -x[1] * x[2] * x[3];
}

static double complex hs39(const double complex *x, double complex *c)
{
    c[0] = x[2] - cube(x[1]) - sq(x[3]);
    c[1] = sq(x[1]) - x[2] - sq(x[4]);
    return -x[1];
}

static double complex hs40(const double complex *x, double complex *c)
{
    c[0] = cube(x[1]) + sq(x[2]) - 1;
    c[1] = sq(x[1]) * x[4] - x[3];
    c[2] = sq(x[4]) - x[2];
    return -x[1] * x[2] * x[3] * x[4];
}

static double complex hs43(const double complex *x, double complex *c)
{
    c[0] = squares(x, 4) + x[1] - x[2] + x[3] - x[4] - 8;
    c[1] = squares(x, 4) + sq(x[2]) + sq(x[4]) - x[1] - x[4] - 10;
    c[2] = squares(x, 3) + sq(x[1]) + 2 * x[1] - x[2] - x[4] - 5;
    return squares(x, 4) + sq(x[3]) - 5 * x[1] - 5 * x[2] - 21 * x[3] + 7 * x[4];
}

static double complex hs61(const double complex *x, double complex *c)
{
    c[0] = 3 * x[1] - 2 * sq(x[2]) - 7;
    c[1] = 4 * x[1] - sq(x[3]) - 11;
    return 2 * squares(x, 3) + 2 * sq(x[1]) - 33 * x[1] + 16 * x[2] - 24 * x[3];
}

static double complex hs63(const double complex *x, double complex *c)
{
    c[0] = 8 * x[1] + 14 * x[2] + 7 * x[3] - 56;
    c[1] = squares(x, 3) - 25;
    return 1000 - squares(x, 3) - sq(x[2]) - x[1] * (x[2] + x[3]);
}

static double complex hs64(const double complex *x, double complex *c)
{
    c[0] = 4 / x[1] + 32 / x[2] + 120 / x[3] - 1;
    return 5 * x[1] + 50000 / x[1] + 20 * x[2] + 72000 / x[2] + 10 * x[3] + 144000 / x[3];
}

static double complex hs65(const double complex *x, double complex *c)
{
    c[0] = squares(x, 3) - 48;
    return sq(x[1] - x[2]) + sq(x[1] + x[2] - 10) / 9 + sq(x[3] - 5);
}

static double complex hs71(const double complex *x, double complex *c)
{
    c[0] = squares(x, 4) - 40;
    c[1] = 25 - x[1] * x[2] * x[3] * x[4];
    return x[1] * x[4] * (x[1] + x[2] + x[3]) + x[3];
}

static double complex hs77(const double complex *x, double complex *c)
{
    c[0] = sq(x[1]) * x[4] + csin(x[4] - x[5]) - 2 * M_SQRT2;
    c[1] = x[2] + sq(sq(x[3]) * x[4]) - 8 - M_SQRT2;
    return sq(x[1] - 1) + sq(x[1] - x[2]) + sq(x[3] - 1) + sq(sq(x[4] - 1)) + sq(cube(x[5] - 1));
}

static double complex hs78(const double complex *x, double complex *c)
{
    c[0] = squares(x, 5) - 10;
    c[1] = x[2] * x[3] - 5 * x[4] * x[5];
    c[2] = cube(x[1]) + cube(x[2]) + 1;
    return x[1] * x[2] * x[3] * x[4] * x[5];
}

static double complex hs100(const double complex *x, double complex *c)
{
    c[0] = 2 * sq(x[1]) + 3 * sq(sq(x[2])) + x[3] + 4 * sq(x[4]) + 5 * x[5] - 127;
    c[1] = 7 * x[1] + 3 * x[2] + 10 * sq(x[3]) + x[4] - x[5] - 282;
    c[2] = 23 * x[1] + sq(x[2]) + 6 * sq(x[6]) - 8 * x[7] - 196;
    c[3] = 4 * sq(x[1]) + sq(x[2]) - 3 * x[1] * x[2] + 2 * sq(x[3]) + 5 * x[6] - 11 * x[7];
    return sq(x[1] - 10) + 5 * sq(x[2] - 12) + sq(sq(x[3])) + 3 * sq(x[4] - 11) +
           10 * sq(cube(x[5])) + 7 * sq(x[6]) + sq(sq(x[7])) - 4 * x[6] * x[7] - 10 * x[6] -
           8 * x[7];
}

static double complex hs106(const double complex *x, double complex *c)
{
    c[0] = 0.0025 * (x[4] + x[6]) - 1;
    c[1] = 0.0025 * (x[5] + x[7] - x[4]) - 1;
    c[2] = 0.01 * (x[8] - x[5]) - 1;
    c[3] = 833.33252 * x[4] + 100 * x[1] - x[1] * x[6] - 83333.333;
    c[4] = 1250 * (x[5] - x[4]) + x[2] * (x[4] - x[7]);
    c[5] = 1250000 - 2500 * x[5] + x[3] * (x[5] - x[8]);
    return x[1] + x[2] + x[3];
}

static double complex hs113(const double complex *x, double complex *c)
{
    c[0] = 4 * x[1] + 5 * x[2] - 3 * x[7] + 9 * x[8] - 105;
    c[1] = 10 * x[1] - 8 * x[2] - 17 * x[7] + 2 * x[8];
    c[2] = -8 * x[1] + 2 * x[2] + 5 * x[9] - 2 * x[10] - 12;
    c[3] = 3 * sq(x[1] - 2) + 4 * sq(x[2] - 3) + 2 * sq(x[3]) - 7 * x[4] - 120;
    c[4] = 5 * sq(x[1]) + 8 * x[2] + sq(x[3] - 6) - 2 * x[4] - 40;
    c[5] = sq(x[1] - 8) / 2 + 2 * sq(x[2] - 4) + 3 * sq(x[5]) - x[6] - 30;
    c[6] = sq(x[1]) + 2 * sq(x[2] - 2) - 2 * x[1] * x[2] + 14 * x[5] - 6 * x[6];
    c[7] = -3 * x[1] + 6 * x[2] + 12 * sq(x[9] - 8) - 7 * x[10];
    return squares(x, 2) + x[1] * x[2] - 14 * x[1] - 16 * x[2] + sq(x[3] - 10) + 4 * sq(x[4] - 5) +
           sq(x[5] - 3) + 2 * sq(x[6] - 1) + 5 * sq(x[7]) + 7 * sq(x[8] - 11) + 2 * sq(x[9] - 10) +
           sq(x[10] - 7) + 45;
}

const nonlinear classics[] = {
    {"HS6", hs6, 2, 1, 0, 0, {-1.2, 1}, NULL, NULL},
    {"HS7", hs7, 2, 1, 0, -1.7320508076, {2, 2}, NULL, NULL},
    {"HS10", hs10, 2, 0, 1, -1, {-10, 10}, NULL, NULL},
    {"HS14", hs14, 2, 1, 1, 1.3934649807, {2, 2}, NULL, NULL},
    {"HS15", hs15, 2, 0, 2, 306.5, {-2, 1}, NULL, BOUNDS(0.5, INFINITY)},
    {"HS21", hs21, 2, 0, 1, -99.96, {-1, -1}, BOUNDS(2, -50), BOUNDS(50, 50)},
    {"HS26", hs26, 3, 1, 0, 0, {-2.6, 2, 2}, NULL, NULL},
    {"HS27", hs27, 3, 1, 0, 0.04, {2, 2, 2}, NULL, NULL},
    {"HS35", hs35, 3, 0, 1, 1.0 / 9, {0.5, 0.5, 0.5}, BOUNDS(0, 0, 0), NULL},
    {"HS37", hs37, 3, 0, 2, -3456, {10, 10, 10}, BOUNDS(0, 0, 0), BOUNDS(42, 42, 42)},
    {"HS39", hs39, 4, 2, 0, -1, {2, 2, 2, 2}, NULL, NULL},
    {"HS40", hs40, 4, 3, 0, -0.25, {0.8, 0.8, 0.8, 0.8}, NULL, NULL},
    {"HS43", hs43, 4, 0, 3, -44, {0, 0, 0, 0}, NULL, NULL},
    {"HS61", hs61, 3, 2, 0, -143.6461422, {0, 0, 0}, NULL, NULL},
    {"HS63", hs63, 3, 2, 0, 961.7151721, {2, 2, 2}, BOUNDS(0, 0, 0), NULL},
    {"HS64", hs64, 3, 0, 1, 6299.842428, {1, 1, 1}, BOUNDS(1e-5, 1e-5, 1e-5), NULL},
    {"HS65", hs65, 3, 0, 1, 0.9535288567, {-5, 5, 0}, BOUNDS(-4.5, -4.5, -5), BOUNDS(4.5, 4.5, 5)},
    {"HS71", hs71, 4, 1, 1, 17.0140173, {1, 5, 5, 1}, BOUNDS(1, 1, 1, 1), BOUNDS(5, 5, 5, 5)},
    {"HS77", hs77, 5, 2, 0, 0.24150513, {2, 2, 2, 2, 2}, NULL, NULL},
    {"HS78", hs78, 5, 3, 0, -2.91970041, {-2, 1.5, 2, -1, -1}, NULL, NULL},
    {"HS100", hs100, 7, 0, 4, 680.6300573, {1, 2, 0, 4, 0, 1, 1}, NULL, NULL},
    {"HS106",
     hs106,
     8,
     0,
     6,
     7049.248021,
     {5000, 5000, 5000, 200, 350, 150, 225, 425},
     BOUNDS(100, 1000, 1000, 10, 10, 10, 10, 10),
     BOUNDS(1e4, 1e4, 1e4, 1e3, 1e3, 1e3, 1e3, 1e3)},
    {"HS113", hs113, 10, 0, 8, 24.3062091, {2, 3, 5, 5, 1, 2, 7, 3, 6, 10}, NULL, NULL},
    {0},
};
