libfacet_a_SOURCES += \
	src/engine/classify.c src/engine/classify.h \
	src/engine/clickhouse/cell.c src/engine/clickhouse/cell.h \
	src/engine/clickhouse/dialect.c src/engine/clickhouse/dialect.h \
	src/engine/clickhouse/driver.c \
	src/engine/clickhouse/expression.c src/engine/clickhouse/expression.h \
	src/engine/clickhouse/inspect.c src/engine/clickhouse/inspect.h \
	src/engine/clickhouse/login.c src/engine/clickhouse/login.h \
	src/engine/clickhouse/reply.c src/engine/clickhouse/reply.h \
	src/engine/clickhouse/statement.c src/engine/clickhouse/statement.h \
	src/engine/clickhouse/words.c src/engine/clickhouse/words.h \
	src/engine/engine.h \
	src/engine/engines.c \
	src/engine/fold_sql.c src/engine/fold_sql.h \
	src/engine/http_cancel.c src/engine/http_cancel.h \
	src/engine/http_retry.c src/engine/http_retry.h \
	src/engine/json_cells.c src/engine/json_cells.h \
	src/engine/inspector.c src/engine/inspector.h \
	src/engine/lexer.c src/engine/lexer.h \
	src/engine/mysql/cell.c src/engine/mysql/cell.h \
	src/engine/mysql/connection.c src/engine/mysql/connection.h \
	src/engine/mysql/dialect.c src/engine/mysql/dialect.h \
	src/engine/mysql/driver.c \
	src/engine/mysql/inspect.c src/engine/mysql/inspect.h \
	src/engine/mysql/io.c src/engine/mysql/io.h \
	src/engine/mysql/login.c src/engine/mysql/login.h \
	src/engine/mysql/pool.c src/engine/mysql/pool.h \
	src/engine/mysql/statement.c src/engine/mysql/statement.h \
	src/engine/options.h \
	src/engine/postgres/dialect.c src/engine/postgres/dialect.h \
	src/engine/postgres/driver.c \
	src/engine/postgres/index.c src/engine/postgres/index.h \
	src/engine/postgres/inspect.c src/engine/postgres/inspect.h \
	src/engine/postgres/login.c src/engine/postgres/login.h \
	src/engine/postgres/parser.c src/engine/postgres/parser.h \
	src/engine/postgres/respell.c src/engine/postgres/respell.h \
	src/engine/postgres/skip_scan.c src/engine/postgres/skip_scan.h \
	src/engine/postgres/split_probe.c src/engine/postgres/split_probe.h \
	src/engine/postgres/statement.c src/engine/postgres/statement.h \
	src/engine/postgres/table_refs.c src/engine/postgres/table_refs.h \
	src/engine/query_result.h \
	src/engine/result_bounds.c src/engine/result_bounds.h \
	src/engine/standard_sql.c src/engine/standard_sql.h \
	src/engine/splitting.c src/engine/splitting.h \
	src/engine/statement.c src/engine/statement.h \
	src/engine/superset/driver.c \
	src/engine/superset/query.c src/engine/superset/query.h \
	src/engine/superset/table.c src/engine/superset/table.h \
	src/engine/time_cell.c src/engine/time_cell.h \
	src/engine/trino/cell.c src/engine/trino/cell.h \
	src/engine/trino/dialect.c src/engine/trino/dialect.h \
	src/engine/trino/driver.c \
	src/engine/trino/inspect.c src/engine/trino/inspect.h \
	src/engine/trino/login.c src/engine/trino/login.h \
	src/engine/uri.c src/engine/uri.h \
	src/engine/validate_sql.c src/engine/validate_sql.h
