# Read after a build folder's Makefile.  Only the files below are compiled for libFuzzer;
# whatever else they call comes from that folder's libfacet.a.
FUZZ_TARGETS = $(notdir $(basename $(wildcard $(srcdir)/t/fuzz/*.seeds)))
FUZZED = t/fuzz/fuzz \
	$(addprefix src/core/,arena base64 buf config config_value decimal json json_read json_write) \
	$(addprefix src/core/,spelling str) \
	$(addprefix src/auth/,jwks jwt jwt_key) \
	$(addprefix src/discovery/,board parents predicates scalar scope state) \
	$(addprefix src/query/,time_range time_range_calendar time_range_call time_range_phrase) \
	$(addprefix src/superset/,explore filter hashid permalink) \
	$(addprefix src/mcp/,args args_import seal uri_template) \
	$(addprefix src/extension/,prompt_file servers_file) \
	src/lookup/page

# Unlike GCC, Clang does not define the macro by which arenas know that ASan is watching.
FUZZ_CC = clang -std=c11 -O1 -gline-tables-only -Wall -Wextra $(WERROR_CFLAGS) \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D__SANITIZE_ADDRESS__

fuzz-programs: $(FUZZ_TARGETS:%=fuzz/%)

$(FUZZ_TARGETS:%=fuzz/%): fuzz/%: fuzz/t/fuzz/%.fo $(FUZZED:%=fuzz/%.fo) libfacet.a
	$(FUZZ_CC) -o $@ $(filter %.fo,$^) $(LDADD) $(LIBS)

fuzz/%.fo: $(srcdir)/%.c
	mkdir -p $(@D)
	$(FUZZ_CC) $(AM_CPPFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard fuzz/*/*/*.d)
.PHONY: fuzz-programs
