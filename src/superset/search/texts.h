/* Reading the texts of dashboards, charts and datasets into blocks of words. */
#pragma once

#include "superset/search/block.h"
#include "superset/store/metadata.h"

/*
 * Make the blocks with these numbers, which ascend, as the snapshot shows them.  The caller frees
 * them, unless this fails.
 */
bool search_texts_read(struct metadata *, enum search_type, const int32_t *numbers, size_t count,
    struct word_block **blocks);
