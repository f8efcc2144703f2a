#ifndef DRIVERS_FIT_H
#define DRIVERS_FIT_H

#include "command.h"

extern const Command fit_command;

#endif
