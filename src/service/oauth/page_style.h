#pragma once

/* The style sheet of every page. */
extern const char page_style[];
