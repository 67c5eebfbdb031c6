/* Getting Superset's settings: from facetd-import's output, or by running it. */
#pragma once

#include "cli/setup/draft.h"
#include "cli/setup/options.h"

/* Fill the empty draft, secrets included.  Complains if it fails. */
bool setup_import(struct draft *, const struct setup_options *);
