/* What the address of one of Superset's pages names.  Nothing is fetched or looked up. */
#pragma once

#include "base/json.h"

#define PAGE_URL_MAX_BYTES 16384

enum page_kind {
	PAGE_NO_URL, /* the text is something else, such as a slug or a title */
	PAGE_OTHER, /* of no dashboard, chart or dataset */
	PAGE_DASHBOARD,
	PAGE_CHART,
	PAGE_DATASET, /* Explore too, if it names a dataset and no chart */
};

/* A part that the address lacks is empty.  All are decoded, and are UTF-8 without NUL. */
struct page_url {
	enum page_kind kind;
	struct str authority;
	struct str id; /* a number; of a dashboard, also a slug or UUID */
	struct str embedded_uuid;
	struct str permalink_key;
	bool is_short_link; /* the path holds that key, so the link's own parameters count too */
	struct str state_key; /* native_filters_key or form_data_key */
	const struct json *params; /* by name, those that templates can read */
	const char *unread; /* a parameter that holds selections in a form that is not read */
};

struct page_url page_url_read(struct arena *, struct str text);

/* Whether it may be of the site at `base'.  Only the host and a port that is not implied count. */
bool page_url_is_at(const struct page_url *, struct str base);
