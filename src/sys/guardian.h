/* A small process that outlives us by a moment and kills the process groups that we leave, so that
 * not even `kill -9` leaves a compiler running. */
#pragma once

#include <sys/types.h>

/* Forks, so it must come before any thread. */
void guardian_start(void);

void guardian_add(pid_t group);
void guardian_remove(pid_t group);
