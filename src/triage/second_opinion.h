/* Whether other compilers reject the code too. */
#pragma once

#include "triage/rejected_text.h"

/* libclang's own words for the error, or NULL where the code may well be valid. */
char *second_opinion(const RejectedText *rejected);
