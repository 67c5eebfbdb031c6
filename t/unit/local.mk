t_unit_run_SOURCES =
t_unit_run_SOURCES += t/unit/support.c t/unit/support.h
t_unit_run_SOURCES += t/unit/access.c t/unit/discovery.c t/unit/humanize.c t/unit/inspect.c \
	t/unit/query.c t/unit/redact.c t/unit/sample.c t/unit/sample.h t/unit/scalar.c \
	t/unit/secret.c
t_unit_run_SOURCES += t/unit/scratch.c t/unit/scratch.h
t_unit_run_SOURCES += t/unit/arena.c t/unit/arrange.c
t_unit_run_SOURCES += t/unit/args.c t/unit/args_import.c
t_unit_run_SOURCES += t/unit/column_type.c
t_unit_run_SOURCES += t/unit/confine.c
t_unit_run_SOURCES += t/unit/display_text.c
t_unit_run_SOURCES += t/unit/auth.c
t_unit_run_SOURCES += t/unit/base64.c
t_unit_run_SOURCES += t/unit/budget.c t/unit/cache.c
t_unit_run_SOURCES += t/unit/cell_table.c
t_unit_run_SOURCES += t/unit/chart.c t/unit/chart_later.c t/unit/chart_legacy.c t/unit/chart_shift.c
t_unit_run_SOURCES += t/unit/child.c
t_unit_run_SOURCES += t/unit/config.c
t_unit_run_SOURCES += t/unit/customization.c
t_unit_run_SOURCES += t/unit/decimal.c
t_unit_run_SOURCES += t/unit/error.c
t_unit_run_SOURCES += t/unit/fold.c t/unit/term.c
t_unit_run_SOURCES += t/unit/size_guard.c
t_unit_run_SOURCES += t/unit/json.c
t_unit_run_SOURCES += t/unit/jwt.c
t_unit_run_SOURCES += t/unit/layout.c
t_unit_run_SOURCES += t/unit/log.c t/unit/metadata.c
t_unit_run_SOURCES += t/unit/json_diff.c
t_unit_run_SOURCES += t/unit/json_merge.c
t_unit_run_SOURCES += t/unit/address.c t/unit/form.c t/unit/oauth.c
t_unit_run_SOURCES += t/unit/pages.c
t_unit_run_SOURCES += t/unit/probe.c
t_unit_run_SOURCES += t/unit/signed_state.c
t_unit_run_SOURCES += t/unit/settings.c
t_unit_run_SOURCES += t/unit/spelling.c
t_unit_run_SOURCES += t/unit/str.c
t_unit_run_SOURCES += t/unit/task.c
t_unit_run_SOURCES += t/unit/template.c
t_unit_run_CPPFLAGS += -DTOP_SRCDIR='"$(abs_top_srcdir)"'
t_unit_run_SOURCES += t/unit/time_range.c
t_unit_run_SOURCES += t/unit/fair_queue.c t/unit/hashid.c
t_unit_run_SOURCES += t/unit/time_range_caller.c
t_unit_run_SOURCES += t/unit/trino.c
t_unit_run_SOURCES += t/unit/page_url.c t/unit/uri_template.c t/unit/url.c
t_unit_run_SOURCES += t/unit/companions.c src/desktop/allowlist.c src/workspaces/device/branch.c \
	src/workspaces/device/settings.c src/workspaces/settings.c src/workspaces/slug.c
t_unit_run_SOURCES += t/unit/uuid.c
t_unit_run_SOURCES += t/unit/setup.c
