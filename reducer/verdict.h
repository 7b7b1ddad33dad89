#pragma once

typedef enum {
    VERDICT_SAME,    /* fails the way the original did */
    VERDICT_GONE,    /* compiles */
    VERDICT_OTHER,   /* fails, but differently */
    VERDICT_UNKNOWN, /* we learned nothing: out of disk, interrupted */
} Verdict;
