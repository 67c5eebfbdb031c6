/* The `config' of the tools that write charts, whose fields depend on its chart_type. */
#pragma once

#include "chart/form.h"

/* What a config of this type may hold.  A partial one requires only chart_type. */
const struct arg *chart_config_arg(const struct chart_type *, bool is_partial);

/* What an input schema shows of a config, and the hooks that choose its real table. */
extern const struct arg chart_config_outline[];
const struct json *chart_config_normalize(struct arena *, const struct json *sent);
const struct arg *chart_config_variant(const struct json *sent, const char **reason);
const struct arg *chart_config_partial_variant(const struct json *sent, const char **reason);
#define CHART_CONFIG_ARG(more_flags, choose) \
	{ \
		"config", ARG_OBJECT, more_flags, \
		    .fields = chart_config_outline, .normalize = chart_config_normalize, \
		    .variant = (choose), .description = "See get_chart_type_schema." \
	}

/* A reference to a column or a metric. */
extern const struct arg chart_config_ref;

/* A valid value of `arg', with all display text in it cleaned. */
const struct json *chart_config_clean(
    const struct arg *, const struct json *value, struct json *warnings);
