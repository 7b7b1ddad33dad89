/* The user's files in report.html: the culprits lit, and what does not matter dimmed or folded. */
#pragma once

#include "report/report.h"

#define LISTING_STYLE                                                                              \
    ".listing{padding:6px 0;overflow-x:auto;background:var(--panel);border-radius:6px}\n"          \
    ".listing code{display:block;white-space:pre;padding-right:12px;width:max-content;"            \
    "min-width:100%}\n"                                                                            \
    ".listing code::before{content:attr(data-line);display:inline-block;width:7ch;"                \
    "margin-right:2ch;text-align:right;color:var(--dim)}\n"                                        \
    ".listing .unneeded{opacity:.45}.listing .culprit{background:var(--odd)}\n"                    \
    ".listing #culprit{background:var(--bad);font-weight:bold;scroll-margin-top:30vh}\n"           \
    ".listing summary{padding-left:24px;font-size:12px;color:var(--dim)}\n"

/* `user_files` are absolute. One in which no line matters is left out. */
void page_add_listings(GString *page, const Report *report, const Words *user_files);
