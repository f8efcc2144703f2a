#include "bandit.h"

#include <math.h>

static const double exploration = 0.05; /* C */

void bandit_record(Bandit *bandit, int arm, bool gained)
{
    const int place = bandit->pulls++ % WINDOW;
    bandit->pull[place].arm = arm;
    bandit->pull[place].gained = gained;
}

double bandit_score(const Bandit *bandit, int arm)
{
    const int window = bandit->pulls < WINDOW ? bandit->pulls : WINDOW;
    double uses = 0, area = 0;
    for (int k = bandit->pulls - window; k < bandit->pulls; k++) {
        if (bandit->pull[k % WINDOW].arm == arm) {
            uses++;
            area += bandit->pull[k % WINDOW].gained ? uses : 0;
        }
    }
    if (uses == 0)
        return INFINITY;
    return 2 * area / (uses * (uses + 1)) + exploration * sqrt(2 * log(window) / uses);
}

int bandit_choose(const Bandit *bandit, int arms)
{
    int chosen = 0;
    for (int arm = 1; arm < arms; arm++)
        if (bandit_score(bandit, arm) > bandit_score(bandit, chosen))
            chosen = arm;
    return chosen;
}
