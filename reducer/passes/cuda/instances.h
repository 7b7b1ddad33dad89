#pragma once

#include "reducer/passes/cuda/substitution.h"

/* Of GArray of Token: a few argument lists with which a template is used, each of which means the
 * same wherever it stands. Those that the source spells out come before libclang's. */
GPtrArray *instances_of(const View *view, const Node *template);

typedef void (*InstanceOffer)(const View *view, const Node *node, const GArray *arguments,
                              guint instance);

/* Calls `offer` for each instance of the template that is or holds `node`; where there is no
 * template, once with NULL. */
void offer_for_instances(const View *view, const Node *node, InstanceOffer offer);
