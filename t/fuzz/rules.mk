# Read after a build folder's Makefile.  Only the files below are compiled for libFuzzer;
# whatever else they call comes from that folder's libfacet.a.
FUZZ_TARGETS = $(notdir $(basename $(wildcard $(srcdir)/t/fuzz/*.seeds)))
FUZZED = t/fuzz/fuzz \
	$(addprefix src/base/,arena base64 buf config config_value decimal json json_read json_write spelling str) \
	$(addprefix src/http/,form) \
	$(addprefix src/service/oauth/,client_metadata credentials parameters scopes uri) \
	$(addprefix src/auth/,jwks jwt jwt_key) \
	$(addprefix src/filter/,graph parents predicates scalar scope state) \
	$(addprefix src/timerange/,anchor calendar caller functions phrase time_range) \
	$(addprefix src/superset/model/,explore filter hashid page_url permalink) \
	src/http/cookie src/service/oauth/html src/superset/api/login \
	$(addprefix src/engine/,inspector lexer) \
	$(addprefix src/engine/clickhouse/,expression inspect words) \
	$(addprefix src/engine/mysql/,inspect statement) \
	$(addprefix src/schema/,args args_import) \
	$(addprefix src/mcp/,signed_state) \
	$(addprefix src/mcp/server/,uri_template) \
	$(addprefix src/extension/,prompt_file servers_file) \
	$(addprefix src/cli/setup/,draft) \
	$(addprefix src/filter/values/,page)

# Unlike GCC, Clang does not define the macro by which arenas know that ASan is watching.
FUZZ_CC = clang -std=c11 -O1 -gline-tables-only -Wall -Wextra $(WERROR_CFLAGS) \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D__SANITIZE_ADDRESS__

fuzz-programs: $(FUZZ_TARGETS:%=fuzz/%)

$(FUZZ_TARGETS:%=fuzz/%): fuzz/%: fuzz/t/fuzz/%.fo $(FUZZED:%=fuzz/%.fo) libfacet.a
	$(FUZZ_CC) -fuse-ld=lld -o $@ $(filter %.fo,$^) $(LDADD) $(LIBS)

fuzz/%.fo: $(srcdir)/%.c
	mkdir -p $(@D)
	$(FUZZ_CC) $(AM_CPPFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard fuzz/*/*/*.d fuzz/*/*/*/*.d)
.PHONY: fuzz-programs
