# The library's own build. With PROFILE=race or PROFILE=memory, and with the clang that built refrace
# as CC, it is instrumented for refrace.
OUT ?= build
CFLAGS ?= -O1

ifdef PROFILE
CFLAGS += $(shell refrace flags --profile $(PROFILE) --compile)
LDFLAGS += $(shell refrace flags --profile $(PROFILE) --link)
endif

objects := $(OUT)/blob.o $(OUT)/count.o

all: $(OUT)/libblob.a $(OUT)/libblob.so

$(OUT)/%.o: src/%.c include/blob.h src/count.h
	@mkdir -p $(OUT)
	$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -Iinclude -c $< -o $@

$(OUT)/libblob.a: $(objects)
	$(AR) rcs $@ $^

$(OUT)/libblob.so: $(objects)
	$(CC) -shared -Wl,--no-undefined $(LDFLAGS) $^ -o $@
