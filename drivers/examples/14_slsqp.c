/* The can that holds a litre with the least metal, if its radius may not pass 5 cm. The functions
   are as NLopt wants them. */
#include <flag.h>
#include <math.h>

enum { RADIUS, HEIGHT, UNKNOWNS };
static const double pi = 3.14159265358979324;

static double area(unsigned n, const double *x, double *gradient, void *data)
{
    (void)n, (void)data;
    if (gradient != NULL) {
        gradient[RADIUS] = 2 * pi * (2 * x[RADIUS] + x[HEIGHT]);
        gradient[HEIGHT] = 2 * pi * x[RADIUS];
    }
    return 2 * pi * x[RADIUS] * (x[RADIUS] + x[HEIGHT]);
}

static double excess_volume(unsigned n, const double *x, double *gradient, void *wanted)
{
    (void)n;
    if (gradient != NULL) {
        gradient[RADIUS] = 2 * pi * x[RADIUS] * x[HEIGHT];
        gradient[HEIGHT] = pi * x[RADIUS] * x[RADIUS];
    }
    return pi * x[RADIUS] * x[RADIUS] * x[HEIGHT] - *(const double *)wanted;
}

int main(void)
{
    const double lower[] = {1, 1}, upper[] = {5, INFINITY};
    double litre = 1000, x[] = {3, 20}, least = 0, multiplier = 0;
    FLAG_NLP *can = NULL;

    FLAG_Init();
    FLAG_NLP_create(UNKNOWNS, area, NULL, &can);
    FLAG_NLP_add_equality(can, excess_volume, &litre, 1e-9);
    FLAG_NLP_set_bounds(can, lower, upper);
    FLAG_SLSQP(can, x, &least);
    FLAG_NLP_get_multipliers(can, &multiplier, NULL, NULL);

    const FLAG_Error error = FLAG_Status();
    if (error == FLAG_SUCCESS) {
        printf("radius %.3f cm, height %.3f cm, area %.2f cm^2\n", x[RADIUS], x[HEIGHT], least);
        printf("each further cm^3 costs %.3f cm^2\n", -multiplier);
    } else {
        fprintf(stderr, "%s\n", FLAG_Status_message());
    }
    FLAG_NLP_free(can);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
radius 5.000 cm, height 12.732 cm, area 557.08 cm^2
each further cm^3 costs 0.400 cm^2
*/
