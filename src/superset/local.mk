libfacet_a_SOURCES += \
	src/superset/access/access.c src/superset/access/access.h \
	src/superset/access/dashboards.c \
	src/superset/access/datasets.c \
	src/superset/access/fab_roles.c src/superset/access/fab_roles.h \
	src/superset/access/guest.c src/superset/access/guest.h \
	src/superset/access/private.h \
	src/superset/access/references.c \
	src/superset/access/remote_access.c src/superset/access/remote_access.h \
	src/superset/access/exposure.c src/superset/access/exposure.h \
	src/superset/access/sql_access.c src/superset/access/sql_access.h \
	src/superset/api/allows.c src/superset/api/allows.h \
	src/superset/api/api.c src/superset/api/api.h \
	src/superset/api/inspect.c src/superset/api/inspect.h \
	src/superset/api/login.c src/superset/api/login.h \
	src/superset/api/probe.c src/superset/api/probe.h \
	src/superset/api/send.h \
	src/superset/api/write.c \
	src/superset/model/api_key.c src/superset/model/api_key.h \
	src/superset/model/catalog.c src/superset/model/catalog.h \
	src/superset/model/chart.c src/superset/model/chart.h \
	src/superset/model/column_type.c src/superset/model/column_type.h \
	src/superset/model/controls.c src/superset/model/controls.h \
	src/superset/model/dashboard.c src/superset/model/dashboard.h \
	src/superset/model/database.c src/superset/model/database.h \
	src/superset/model/database_overlap.c src/superset/model/database_overlap.h \
	src/superset/model/dataset.c src/superset/model/dataset.h \
	src/superset/model/enumerate.c src/superset/model/enumerate.h \
	src/superset/model/explore.c src/superset/model/explore.h \
	src/superset/model/filter.c src/superset/model/filter.h \
	src/superset/model/hashid.c src/superset/model/hashid.h \
	src/superset/model/instance_stats.c src/superset/model/instance_stats.h \
	src/superset/model/layout_tree.c src/superset/model/layout_tree.h \
	src/superset/model/model.c src/superset/model/model.h \
	src/superset/model/part_names.c src/superset/model/part_names.h \
	src/superset/model/part_uses.c src/superset/model/part_uses.h \
	src/superset/model/page_state.c src/superset/model/page_state.h \
	src/superset/model/page_url.c src/superset/model/page_url.h \
	src/superset/model/permalink.c src/superset/model/permalink.h \
	src/superset/model/placement.c src/superset/model/placement.h \
	src/superset/model/python_json.c src/superset/model/python_json.h \
	src/superset/model/saved_queries.c src/superset/model/saved_queries.h \
	src/superset/model/settings_cache.c src/superset/model/settings_cache.h \
	src/superset/model/stored_token.c src/superset/model/stored_token.h \
	src/superset/search/block.c src/superset/search/block.h \
	src/superset/search/find.c src/superset/search/find.h \
	src/superset/search/index.c src/superset/search/index.h \
	src/superset/search/rank.c src/superset/search/rank.h \
	src/superset/search/synonyms.c src/superset/search/synonyms.h \
	src/superset/search/texts.c src/superset/search/texts.h \
	src/superset/search/viewers.c src/superset/search/viewers.h \
	src/superset/store/dataset_parts.h \
	src/superset/store/changes.c src/superset/store/changes.h \
	src/superset/store/effective.c src/superset/store/effective.h \
	src/superset/store/features.c src/superset/store/features.h \
	src/superset/store/guest_token.c src/superset/store/guest_token.h \
	src/superset/store/metadata.c src/superset/store/metadata.h \
	src/superset/store/metadata_cache.c src/superset/store/metadata_cache.h \
	src/superset/store/options.h \
	src/superset/store/own_schema.c src/superset/store/own_schema.h \
	src/superset/store/packed_rows.c src/superset/store/packed_rows.h \
	src/superset/store/parameters.c src/superset/store/parameters.h \
	src/superset/store/release.c src/superset/store/release.h \
	src/superset/store/secret.c src/superset/store/secret.h \
	src/superset/store/snapshot.c src/superset/store/snapshot.h \
	src/superset/store/statement_parts.h \
	src/superset/store/statements.c src/superset/store/statements.h \
	src/superset/store/tables_read.c src/superset/store/tables_read.h \
	src/superset/store/transaction.c src/superset/store/transaction.h \
	src/superset/store/user.c src/superset/store/user.h \
	src/superset/store/uuid.c src/superset/store/uuid.h \
	src/superset/store/visible.c src/superset/store/visible.h \
	src/superset/store/wall_clock.c src/superset/store/wall_clock.h \
	src/superset/write/chart.c src/superset/write/chart.h \
	src/superset/write/dashboard.c src/superset/write/dashboard.h \
	src/superset/write/dashboard_api.c \
	src/superset/write/dataset.c src/superset/write/dataset.h \
	src/superset/write/dataset_api.c src/superset/write/dataset_api.h \
	src/superset/write/history.c src/superset/write/history.h \
	src/superset/write/image.c src/superset/write/image.h \
	src/superset/write/members.c src/superset/write/members.h \
	src/superset/write/object.c src/superset/write/object.h \
	src/superset/write/privileges.c src/superset/write/privileges.h \
	src/superset/write/record.c src/superset/write/record.h \
	src/superset/write/put_back.c src/superset/write/put_back.h \
	src/superset/write/removable.c src/superset/write/removable.h \
	src/superset/write/removable_chart.c \
	src/superset/write/removable_dashboard.c \
	src/superset/write/removable_dataset.c \
	src/superset/write/removal.c src/superset/write/removal.h \
	src/superset/write/removal_delete.c \
	src/superset/write/removal_restore.c \
	src/superset/write/removal_steps.h \
	src/superset/write/tags.c src/superset/write/tags.h \
	src/superset/write/write_back.c src/superset/write/write_back.h

# The assembler includes them, which the compiler's list of dependencies does not show.
own_migrations = src/superset/store/migrations/001.sql src/superset/store/migrations/002.sql
EXTRA_DIST += $(own_migrations)
src/superset/store/own_schema.$(OBJEXT): $(own_migrations)
src/superset/store/changes.$(OBJEXT): etc/speedup.sql
