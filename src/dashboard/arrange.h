/* The default layout of a new dashboard or tab: which charts share a row, and their sizes. */
#pragma once

#include "chart/type.h"

struct arranged_chart {
	size_t index; /* among the shapes that were given */
	bool starts_row;
	int width, height; /* in the layout's units */
};

/*
 * The charts in reading order: numbers first, tables last, and otherwise as given.  Each row
 * fills the page's width, and its charts have one height.
 */
struct arranged_chart *arrange(struct arena *, const enum chart_shape *shapes, size_t count);
