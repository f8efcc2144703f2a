#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char usage[] =
    "Usage: mpirun -n RANKS flag-mpi chol|lu|lstsq [OPTION]...\n"
    "\n"
    "Solves a random problem that is spread over the ranks, and checks the solution.\n"
    "\n"
    "  -n N                the columns of the matrix (default: 2048)\n"
    "  -m M                its rows, for lstsq (default: 2 N)\n"
    "  --nb NB             the side of a block (default: the engine's)\n"
    "  --grid ROWSxCOLS    the arrangement of the ranks (default: as square as can be)\n"
    "  --type s|d|c|z      the datatype (default: d)\n"
    "  --repeat K          report the fastest of K runs (default: 2)\n"
    "  --backend auto|cuda|host\n"
    "                      cuSOLVERMp with a GPU for each rank, or ScaLAPACK (also FLAG_BACKEND)\n"
    "  --json              print JSON\n"
    "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 4 flag-mpi chol -n 20000\n"
    "  mpirun -n 4 flag-mpi lstsq -m 100000 -n 500 --grid 4x1 --type z --json\n"
    "\n"
    "Exit codes: 0 done; 1 the mathematics or its check failed; 2 bad usage or too little "
    "memory.\n";

const char *const operation_names[] = {"chol", "lu", "lstsq", NULL};
const char *const type_names[] = {"s", "d", "c", "z", NULL};
static const char *const backend_names[] = {"auto", "cuda", "host", NULL};

static bool refuse(const char *rule, const char *given)
{
    char message[256];
    snprintf(message, sizeof message, "%s%s%.80s; try --help", rule, *given ? ": " : "", given);
    FLAG_Status_keep(FLAG_ERROR_ARGUMENT, 0, message);
    return false;
}

static bool read_name(const char *text, const char *const *names, const char *rule, int *position)
{
    for (*position = 0; names[*position] != NULL; ++*position)
        if (strcmp(text, names[*position]) == 0)
            return true;
    return refuse(rule, text);
}

/* A positive int that is followed by `last`, or 0. */
static int count_before(const char *text, char last)
{
    char *end = NULL;
    const long long value = strtoll(text, &end, 10);
    return *end == last && value > 0 && value <= INT_MAX ? (int)value : 0;
}

static bool read_count(const char *text, const char *rule, FLAG_Dim *count)
{
    *count = count_before(text, '\0');
    return *count > 0 || refuse(rule, text);
}

static bool read_grid(const char *text, options *chosen)
{
    const char *cross = strchr(text, 'x');
    chosen->rows = count_before(text, 'x');
    chosen->cols = cross != NULL ? count_before(cross + 1, '\0') : 0;
    return (chosen->rows > 0 && chosen->cols > 0) || refuse("--grid takes a shape like 2x4", text);
}

static bool read_backend(const char *text, options *chosen)
{
    int k = 0;
    const bool known = read_name(text, backend_names, "the backend must be auto, cuda or host", &k);
    chosen->backend = (FLAG_Backend)(FLAG_BACKEND_AUTO + k);
    return known;
}

static bool read_type(const char *text, options *chosen)
{
    int k = 0;
    const bool known = read_name(text, type_names, "--type takes s, d, c or z", &k);
    chosen->type = (FLAG_Datatype)(FLAG_FLOAT + k);
    return known;
}

/* `word` is the last one that getopt has passed. */
static bool read_option(int key, const char *word, const char **backend, options *chosen)
{
    switch (key) {
    case 'm':
        return read_count(optarg, "-m takes a positive number", &chosen->m);
    case 'n':
        return read_count(optarg, "-n takes a positive number", &chosen->n);
    case 'b':
        return read_count(optarg, "--nb takes a positive number", &chosen->nb);
    case 'r':
        return read_count(optarg, "--repeat takes a positive number", &chosen->repeat);
    case 'g':
        return read_grid(optarg, chosen);
    case 't':
        return read_type(optarg, chosen);
    case 'B':
        *backend = optarg;
        return true;
    case 'j':
        return chosen->json = true;
    case 'h':
        return chosen->help = true;
    case 'v':
        return chosen->version = true;
    case ':':
        return refuse("an option lacks its value", word);
    default:
        return refuse("unknown option", word);
    }
}

static bool read_operation(int count, char *const *words, options *chosen)
{
    int k = 0;
    if (count > 1)
        return refuse("there is a word too many", words[1]);
    if (!read_name(count > 0 ? words[0] : "", operation_names,
                   "the operation must be chol, lu or lstsq", &k))
        return false;
    chosen->op = (operation)k;
    if (chosen->m == 0)
        chosen->m = chosen->op == LSTSQ ? 2 * chosen->n : chosen->n;
    if (chosen->op != LSTSQ && chosen->m != chosen->n)
        return refuse("-m is for lstsq alone", "");
    if (chosen->m > INT_MAX)
        return refuse("there are too many rows", "");
    return chosen->m >= chosen->n || refuse("-m must not be less than -n", "");
}

bool parse_options(int argc, char **argv, options *chosen)
{
    static const struct option known[] = {{"nb", required_argument, NULL, 'b'},
                                          {"grid", required_argument, NULL, 'g'},
                                          {"type", required_argument, NULL, 't'},
                                          {"repeat", required_argument, NULL, 'r'},
                                          {"backend", required_argument, NULL, 'B'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {0}};
    *chosen = (options){.type = FLAG_DOUBLE, .n = 2048, .repeat = 2};
    const char *backend = getenv("FLAG_BACKEND");
    if (backend == NULL || *backend == '\0')
        backend = "auto";
    for (int key, at = -1; (key = getopt_long(argc, argv, ":m:n:h", known, &at)) != -1; at = -1) {
        const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
        const bool is_cut = at >= 0 && strcspn(word, "=") != strlen("--") + strlen(known[at].name);
        if (!read_option(is_cut ? '?' : key, word, &backend, chosen))
            return false;
    }
    return chosen->help || chosen->version ||
           (read_backend(backend, chosen) && read_operation(argc - optind, argv + optind, chosen));
}
