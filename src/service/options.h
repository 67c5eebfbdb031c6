/* The [tools] section. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tool_options {
	const char *app_name; /* Superset's APP_NAME, default Superset */
	int64_t call_timeout; /* seconds; 1 to 3600, default 30 */
	int64_t calls_per_user; /* in flight; 1 to 2048, default 1024 */
	bool size_guard; /* default yes */
	int64_t max_bytes; /* of a result; 256 to 16777216, default 50000 */
	int64_t max_list_items; /* that a shrunk result keeps; 1 to 100000, default 100 */
	bool structured_output; /* default no */
	bool search; /* list only the tools that lead to the others; default no */
	int64_t search_results; /* 1 to 1000, default 5 */
	bool search_schemas; /* default yes */
	bool read_only; /* default no */
	bool sql_writes; /* execute_sql may write; default no */
	const char *const *disabled; /* names, ended by NULL; may be NULL */
};
