#ifndef DRIVERS_LP_H
#define DRIVERS_LP_H

#include "command.h"

extern const Command lp_command;

#endif
