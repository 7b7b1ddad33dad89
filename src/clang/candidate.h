/* A candidate of the reducer: one preprocessed file, parsed as plain C++ for the device. */
#pragma once

#include "clang/cursor.h"

typedef struct {
    CXIndex index;
    CXTranslationUnit unit;
} Candidate;

/* From a request's arguments: the file and the C++ standard. */
bool candidate_parse(Candidate *candidate, int argc, char **argv);

void candidate_clear(Candidate *candidate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidate, candidate_clear)

/* Prints one line for src/reduction/front_end.c. */
void answer(int kind, unsigned start, unsigned end, const char *text);
